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

AC_DEFUN([CF_REPORT_MISSING], [
	AS_IF([test -n "$cf_missing"],
		[AC_MSG_ERROR([libraries are missing; on Debian or Ubuntu: apt-get install$cf_missing])])])
