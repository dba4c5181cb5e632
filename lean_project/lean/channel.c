/* The socket beneath Swarm.Channel. Lean has no way to open a descriptor by its number. */
#include <lean/lean.h>

/* Declared by hand: the compiler that elan ships has no C library headers. */
long read(int, void *, size_t);
long write(int, const void *, size_t);
int fcntl(int, int, ...);

enum { CHANNEL = 4, SET_FLAGS = 2, CLOSE_ON_EXEC = 1, CHUNK = 65536 };

/* Programs that elaborated code starts must not inherit the channel. */
uint8_t swarm_channel_claim(lean_obj_arg unit) {
    return fcntl(CHANNEL, SET_FLAGS, CLOSE_ON_EXEC) == 0;
}

/* Empty at the end of the stream. */
lean_obj_res swarm_channel_read(lean_obj_arg unit) {
    lean_object *bytes = lean_alloc_sarray(1, 0, CHUNK);
    long count = read(CHANNEL, lean_sarray_cptr(bytes), CHUNK);
    lean_sarray_set_size(bytes, count > 0 ? count : 0);
    return bytes;
}

uint8_t swarm_channel_write(b_lean_obj_arg bytes) {
    for (size_t done = 0; done < lean_sarray_size(bytes);) {
        long count = write(CHANNEL, lean_sarray_cptr(bytes) + done, lean_sarray_size(bytes) - done);
        if (count <= 0) return 0;
        done += count;
    }
    return 1;
}
