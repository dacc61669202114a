/* The tuned kernels are joined from three parts: a shape, a filter and walk.cl.
 *
 * A work-item owns a strip, SPAN output bytes wide and ROWS high, and walks down it. Each step
 * hands the filter one new Row, with the border already replicated. The filter keeps what it needs
 * of earlier rows in its State, and puts out the row REACH steps back.
 *
 * A shape (gpu_shape.cl, cpu_shape.cl) says how rows travel, and gives the filters vectors of
 * LANES samples to compute with:
 *
 *     Bytes   8 bits, to compare      Words   32 bits: a number or a whole pixel
 *     Sums    16 bits, to add         Reals   floats
 *
 * Sums take + and -, as long as every lane ends within 0..65535.
 *
 * Besides the macros of launch.h, the host defines:
 *
 *     SPAN           a multiple of LANES
 *     REACH          pixels from an output to the farthest input
 *     PLANES         rows a step: more than 1 where a volume is filtered across the walk too
 *
 * and for the GPU's shape:
 *
 *     PERIOD         steps unrolled in one pass of the walk
 *     PREFETCH       steps by which rows are fetched into the cache ahead of their use, or 0
 *     SRC_ALIGNMENT  16, 4 or 1: what divides its stride; DST_ALIGNMENT likewise
 *     IN_REGISTERS   1 to unroll loops, so that arrays need no memory
 *     TAIL           with IN_REGISTERS: the bytes of a row's last span that lie in dst
 *     NVIDIA_SM      the compute capability, where PTX may be used
 *
 * A shape defines AHEAD, the steps by which loads run ahead of their use.
 */
/* Conditions mix macros with run-time values. */
#pragma clang diagnostic ignored "-Wconstant-logical-operand"

#define INLINE static inline __attribute__((always_inline))

#define FOR_UNROLLED _Pragma("unroll") for
#define FOR_ROLLED _Pragma("nounroll") for
/* For a loop that a GPU must unroll to keep its arrays in registers, and a CPU need not. */
#if IN_REGISTERS
#define FOR_REGISTERS FOR_UNROLLED
#else
#define FOR_REGISTERS FOR_ROLLED
#endif

#define ROWS (PIXELS_Y * PIXELS_Z)
#define WALKS_Z (PIXELS_Z > 1)
#define SIDE (2 * REACH + 1)
#define RING (2 * REACH)
#define VECTORS (SPAN / LANES)
#define SAMPLE_BYTES (PIXEL_BYTES / CHANNELS)
#define DST_PIXEL_BYTES (DST_CHANNELS * SAMPLE_BYTES)
#define PIXEL_VECTORS (VECTORS / DST_PIXEL_BYTES)
#define SRC_SPAN (SPAN * CHANNELS / DST_CHANNELS)
#define HALO (REACH * PIXEL_BYTES)
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define ROUND_UP(value, unit) (((value) + (unit)-1) / (unit) * (unit))

/* Loops over the span: LANES bytes at a time, or LANES whole pixels. */
#define EACH_VECTOR(v, step) FOR_REGISTERS (int v = 0; v < VECTOR_COUNT(step, LANES); v++)
#define EACH_PIXEL_VECTOR(v, step) \
    FOR_REGISTERS (int v = 0; v < VECTOR_COUNT(step, LANES * DST_PIXEL_BYTES); v++)

/* Where a work-item's span lies in a row of src or dst, in bytes. */
typedef struct {
    int first, row_bytes;
} Span;

typedef struct {
    Span src_span, span; /* the second in dst */
    int top, height;     /* the strip's first row, and the image's size */
    constant float *table;
    int index;  /* counts from 0: the new row is top - REACH + index */
    int phase;  /* like index modulo any ring's size, but a constant once the walk is unrolled */
    bool emits; /* the output lies within the strip */
} Step;

/* The span's place in the output's row, and in the rows of the next step. */
typedef struct {
    global uchar *dst, *next_dst;
    global const uchar *next_src;
} Lines;

/* Where a ring of `size` rows holds the one from `ago` steps back. The new row takes the
 * place of the one from `size` steps back. */
INLINE uint slot(Step step, int ago, uint size)
{
    return (step.phase + size - ago) % size;
}
