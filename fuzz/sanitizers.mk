# The extension under AddressSanitizer and UBSan, with libFuzzer and its driver linked in.
# scripts/helpers/lib/instrumented.sh builds it in a folder of its own.

override CC = clang
include Makefile

# The server's -fwrapv would excuse signed overflow.
override CFLAGS += -O1 -fno-omit-frame-pointer -fno-wrapv -fsanitize=address,undefined \
	-shared-libasan -fsanitize-coverage=inline-8bit-counters,pc-table
override CPPFLAGS += -include src/fuzz/heap.h

# The sanitizer's runtime has empty coverage hooks, which would be found before libFuzzer's.
SHLIB_LINK += -Wl,-Bsymbolic -lstdc++ \
	$(shell clang -print-file-name=libclang_rt.fuzzer_no_main-$(shell uname -m).a)
