/* What every part of the driver uses: errors and the clock. */
#pragma once

#include "codec.h"

#include <time.h>

#define MILLISECOND 1e6
#define SECOND 1e9

/* Sets the error and is false. */
#define FAIL(error, ...) (g_set_error(error, BENCH_ERROR, 0, __VA_ARGS__), false)

static inline int64_t ns_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return ns_of(time);
}

static inline int64_t now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static inline double ns_since(int64_t start)
{
    return (double)(now_ns() - start);
}

/* An image with packed rows and no memory yet. */
static inline fb_image packed_image(int width, int height, int depth, fb_format format)
{
    fb_image image = {.width = width, .height = height, .depth = depth, .format = format};
    image.row_stride = fb_row_bytes(&image);
    image.slice_stride = image.row_stride * (size_t)height;
    return image;
}

static inline void copy_pixels(const fb_image *from, const fb_image *to)
{
    for (int row = 0; row < fb_row_count(to); row++)
        memcpy(fb_row(to, row), fb_row(from, row), fb_row_bytes(to));
}
