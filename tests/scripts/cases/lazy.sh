# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The stubs that load a library on first use.

# loads_on_first_use COMPILER [RUNNER...]
loads_on_first_use() {
	local cc=("$1" -B "$PWD/real" -O2 -fPIC) run=(env LD_LIBRARY_PATH=real "${@:2}")

	mkdir real
	cat >common.h <<-'END'
		#include <stdarg.h>
		#include <stdio.h>
		struct large { long a, b, c; };
		struct large show(const char *format, ...);
		extern int variable;
	END
	# The constructor spoils the registers that hold arguments.
	"${cc[@]}" -shared -include common.h -Wl,-soname,libtry.so.1 -o real/libtry.so.1 -x c - <<-'END'
		int variable = 7;

		__attribute__((constructor)) static void loaded(void)
		{
			printf("%.0s%.0s%.0s%.0s%.0s%.0s%.0s%g%g%g%g%g%g%g%g ", "", "", "", "", "", "", "",
			       0., 0., 0., 0., 0., 0., 0., 0.);
		}

		struct large show(const char *format, ...)
		{
			va_list args;

			va_start(args, format);
			vprintf(format, args);
			return (struct large){ 1, 2, 3 };
		}
	END
	ln -s libtry.so.1 real/libtry.so
	CC=${cc[*]} "$TOP/scripts/lazy/make-stubs.sh" lazy try absent
	[ ! -e lazy/libabsent.so ]

	"${cc[@]}" -include common.h -o calls -x c - -Llazy -ltry <<-'END'
		int main(int argc, char **argv)
		{
			printf("start ");
			if (argc > 1 && show("%d%d%d%d%d%d%d%d%d %g%g%g%g%g%g%g%g%g ", 1, 2, 3, 4, 5, 6, 7, 8, 9,
					     1., 2., 3., 4., 5., 6., 7., 8., 9.).c == 3)
				show("%s", argv[1]);
		}
	END
	same "start " "$("${run[@]}" ./calls)"
	same "start 00000000 123456789 123456789 again" "$("${run[@]}" ./calls again)"

	echo 'int main(void) { show("%d", variable); }' |
		"${cc[@]}" -include common.h -o reads -x c - -Llazy -ltry
	same "00000000 7" "$("${run[@]}" ./reads)"

	rm -r real
	same "start " "$("${run[@]}" ./calls)"
	refuses "needs the library libtry.so.1" "${run[@]}" ./calls again
}

test_lazy_libraries_load_on_first_use() {
	loads_on_first_use cc
}

test_lazy_libraries_load_on_first_use_on_arm64() {
	loads_on_first_use aarch64-linux-gnu-gcc qemu-aarch64 -L /usr/aarch64-linux-gnu
}

test_the_demangler_needs_no_library() {
	"$TOP/scripts/lazy/make-stubs.sh" lazy stdc++
	cc -o demangle -x c - -Llazy -lstdc++ <<-'END'
		#include <stdio.h>
		char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);
		int main(void) { puts(__cxa_demangle("_Z3runi", NULL, NULL, NULL)); }
	END
	same "run(int)" "$(./demangle)"
	same "" "$(readelf -d demangle | grep -F libstdc++ || :)"
}
