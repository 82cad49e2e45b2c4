# The extension with allocations that valgrind can see. scripts/helpers/lib/instrumented.sh builds it in a
# folder of its own.

include Makefile

override CFLAGS += -g -O1
override CPPFLAGS += -include src/fuzz/heap.h
