AC_PREREQ([2.69])
AC_INIT([coldflame], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([.build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install the package pkg-config])])
PKG_PROG_PKG_CONFIG

CF_REQUIRE_FLAG([-std=gnu17])
CF_REQUIRE_FLAG([-pthread])
CF_REQUIRE_CLEANUP
for flag in -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wno-format-nonliteral \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-missing-field-initializers; do
	CF_TRY_FLAG([$flag])
done

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "x$enable_werror" = xyes], [CF_REQUIRE_FLAG([-Werror])])

AC_ARG_ENABLE([sanitizers],
	[AS_HELP_STRING([--enable-sanitizers=LIST], [build with sanitizers, such as address,undefined])])
AS_CASE([$enable_sanitizers], [yes], [enable_sanitizers=address,undefined])
AS_CASE([$enable_sanitizers], [no|""], [], [
	CF_REQUIRE_FLAG([-fsanitize=$enable_sanitizers])
	CF_REQUIRE_FLAG([-fno-sanitize-recover=all])
	CF_REQUIRE_FLAG([-DWITH_SANITIZERS])
	CF_REQUIRE_FLAG([-fno-omit-frame-pointer])])

AC_ARG_ENABLE([debuginfod],
	[AS_HELP_STRING([--disable-debuginfod], [never load libdebuginfod, which a static binary cannot do])])
AS_IF([test "x$enable_debuginfod" = xno],
	[AC_DEFINE([WITHOUT_DEBUGINFOD], [1], [Define to refuse --debuginfod.])])

CF_LIBRARY([libelf], [libelf-dev])
CF_LIBRARY([libdw], [libdw-dev])
CF_LIBRARY([libarchive], [libarchive-dev])
CF_LIBRARY([libzstd], [libzstd-dev])
CF_LIBRARY([liblzma], [liblzma-dev])
CF_LIBRARY([zlib], [zlib1g-dev])
CF_LIBRARY([capstone], [libcapstone-dev])
CF_LIBRARY([jansson], [libjansson-dev])
CF_LIBRARY([libpcre2-8], [libpcre2-dev])
CF_LIBRARY([libutf8proc], [libutf8proc-dev])
CF_LIBRARY([libtraceevent], [libtraceevent-dev])
CF_PLAIN_LIBRARY([bz2], [bzlib.h], [BZ2_bzDecompress], [libbz2-dev])
CF_PLAIN_LIBRARY([deflate], [libdeflate.h], [libdeflate_zlib_decompress], [libdeflate-dev])
CF_PLAIN_LIBRARY([iberty], [libiberty/demangle.h], [rust_demangle_callback], [libiberty-dev])
CF_LIBRARY([libprotobuf-c], [libprotobuf-c-dev])
AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [cf_missing="$cf_missing protobuf-c-compiler"])
CF_REPORT_MISSING
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([erfc], [m])

AC_ARG_ENABLE([shared-libraries],
	[AS_HELP_STRING([--enable-shared-libraries],
		[link the libraries dynamically even if they have static archives, which start faster])])
AS_IF([test "x$enable_shared_libraries" != xyes], [CF_PREFER_ARCHIVES])

# Only make check needs these, and it names the package if one is missing.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_SUBST([PROJECT_CFLAGS])
AC_SUBST([LIBRARY_CPPFLAGS])
AC_SUBST([LIBRARY_LIBS])
AC_CONFIG_FILES([Makefile src/Makefile])
AC_OUTPUT
