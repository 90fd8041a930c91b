# CF_TRY_FLAG(FLAG, [IF-NOT]): adds FLAG to PROJECT_CFLAGS if the compiler and linker take it.
AC_DEFUN([CF_TRY_FLAG], [
	AC_MSG_CHECKING([whether $CC accepts $1])
	cf_saved_cflags=$CFLAGS
	CFLAGS="$CFLAGS -Werror $1"
	AC_LINK_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])],
		[AC_MSG_RESULT([yes]); PROJECT_CFLAGS="$PROJECT_CFLAGS $1"],
		[AC_MSG_RESULT([no]); $2])
	CFLAGS=$cf_saved_cflags])

AC_DEFUN([CF_REQUIRE_FLAG], [CF_TRY_FLAG([$1], [AC_MSG_ERROR([$CC does not accept $1])])])

AC_DEFUN([CF_REQUIRE_CLEANUP], [
	AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
		#if !__has_attribute(cleanup)
		#error
		#endif]])], [], [AC_MSG_ERROR([$CC lacks the cleanup attribute: use gcc or clang])])])

# CF_LIBRARY(PKG-CONFIG-NAME, DEBIAN-PACKAGE)
AC_DEFUN([CF_LIBRARY], [
	AC_MSG_CHECKING([for $1])
	AS_IF([$PKG_CONFIG --exists $1], [
		AC_MSG_RESULT([`$PKG_CONFIG --modversion $1`])
		# As system headers, so that our warnings are not applied to them.
		LIBRARY_CPPFLAGS="$LIBRARY_CPPFLAGS `$PKG_CONFIG --cflags $1 | sed 's/-I\//-isystem \//g'`"
		LIBRARY_LIBS="$LIBRARY_LIBS `$PKG_CONFIG --libs $1`"
	], [
		AC_MSG_RESULT([no])
		cf_missing="$cf_missing $2"])])

# CF_PLAIN_LIBRARY(NAME, HEADER, FUNCTION, DEBIAN-PACKAGE): for those without a pkg-config file.
AC_DEFUN([CF_PLAIN_LIBRARY], [
	cf_found=no
	AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$1], [$3], [cf_found=yes])])
	AS_IF([test $cf_found = yes], [LIBRARY_LIBS="$LIBRARY_LIBS -l$1"], [cf_missing="$cf_missing $4"])])

# Loading the shared libraries, and those that they need, takes longer than reading a small capture.
# libarchive's reader of zip files calls nettle; what calls its other dependencies is discarded.
AC_DEFUN([CF_PREFER_ARCHIVES], [
	AC_MSG_CHECKING([whether the libraries can be linked from static archives])
	cf_archives="-Wl,--gc-sections,--push-state,-Bstatic $LIBRARY_LIBS -lnettle -Wl,--pop-state"
	cf_saved_libs=$LIBS
	LIBS="$cf_archives $LIBS"
	AC_LINK_IFELSE([AC_LANG_PROGRAM([[
		char archive_read_support_format_zip(void), archive_write_set_format_gnutar(void);
		char dwarf_begin_elf(void), tep_parse_event(void), cs_open(void);]], [[
		return archive_read_support_format_zip() + archive_write_set_format_gnutar() +
		       dwarf_begin_elf() + tep_parse_event() + cs_open();]])],
		[AC_MSG_RESULT([yes]); LIBRARY_LIBS=$cf_archives],
		[AC_MSG_RESULT([no])])
	LIBS=$cf_saved_libs])

AC_DEFUN([CF_REPORT_MISSING], [
	AS_IF([test -n "$cf_missing"],
		[AC_MSG_ERROR([libraries are missing; on Debian or Ubuntu: apt-get install$cf_missing])])])
