/* blur: sums across each row, and a running total of the last SIDE of those. The total fits Sums up
 * to radius 7; past that it is kept in Words. */

#define AREA (SIDE * SIDE)

typedef struct {
    Sums ring[RING];
#if AREA <= 256
    Sums total;
#else
    Words total;
#endif
} Box;

typedef struct {
    Box boxes[VECTORS];
} State;

/* Pixels from one vector to the next. Where the two windows overlap by most of their length, the
 * second is the first with its ends moved. */
#define SHIFT (LANES / CHANNELS)
#define SLIDES (LANES % CHANNELS == 0 && 4 * SHIFT < SIDE)

/* Of `count` pixels from `at`. */
INLINE Sums sum_across(const Row *row, int at, int count)
{
#if LANES == CHANNELS
    /* A pixel is a word. Adding whole words leaves only their odd bytes to take out, once. */
    uint words = 0, odd = 0;
    FOR_UNROLLED (int x = 0; x < count; x++) {
        words += word_at(row, at + x * CHANNELS);
        odd += sums_at(row, at + x * CHANNELS).y;
    }
    return (Sums)(words - (odd << 8), odd);
#else
    Sums sums = sums_at(row, at);
    FOR_UNROLLED (int x = 1; x < count; x++)
        sums += sums_at(row, at + x * CHANNELS);
    return sums;
#endif
}

INLINE Bytes box_step(Box *box, Sums entering, Step step)
{
    Sums leaving = box->ring[slot(step, RING, RING)];
    box->ring[slot(step, 0, RING)] = entering;
#if AREA <= 256
    Sums total = box->total + entering;
    box->total = total - leaving;
    return rounded_quotient(total, AREA);
#else
    Words total = box->total + widened(entering);
    box->total = total - widened(leaving);
    /* AREA is odd, so no mean comes closer to a half than 1 / 1922: far more than a float errs. */
    return byte_of(AS_WORDS(reals_of(total) * (1.0f / AREA) + 0x1p23f), 0);
#endif
}

INLINE void advance(State *state, const Row *row, Step step, Output *out)
{
    Sums across = 0;
    EACH_VECTOR (v, step) {
        int first = v * LANES - HALO;
        if (SLIDES && v > 0) {
            across += sum_across(row, first - LANES + SIDE * CHANNELS, SHIFT) -
                      sum_across(row, first - LANES, SHIFT);
        } else {
            across = sum_across(row, first, SIDE);
        }
        put_bytes(out, v, box_step(&state->boxes[v], across, step));
    }
}
