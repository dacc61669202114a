/* The GPU's shape: a span is a few words, so that neighbouring work-items load neighbouring memory,
 * and rows live in registers. Every index into a Row is a constant once loops are unrolled.
 *
 * No work-item branches. One at the image's edge runs the same loads as the rest, at addresses held
 * within the row, then mends the border with byte permutations that leave the others' rows as they
 * are. So the compiler sees one block of code, and can start every load early.
 */
#include "layout.cl"

#include "gpu_lanes.cl"

#define AHEAD 1
#define SRC_WORDS (SRC_SPAN / 4)
/* Words in the widest access that tiles `words` and stays aligned. */
#define ACCESS_WORDS(words, alignment) ((alignment) < 16 || (words) % 2 ? 1 : (words) % 4 ? 2 : 4)
#define SRC_ACCESS ACCESS_WORDS(SRC_WORDS, SRC_ALIGNMENT)
#define HALO_ACCESS (HALO <= 4 || SRC_ACCESS == 1 ? 1 : HALO <= 8 ? 2 : SRC_ACCESS)
#define HALO_WORDS (ROUND_UP(HALO, 4 * HALO_ACCESS) / 4)
/* Spare words on both sides feed lanes that nobody uses. */
#define ORIGIN (HALO_WORDS + 1)
#define ROW_WORDS (ORIGIN + SRC_WORDS + HALO_WORDS + PIXEL_BYTES + 2)

typedef struct {
    uint words[ROW_WORDS];
} Row;

typedef struct {
    uint words[VECTORS];
} Output;

/* How many of a span's vectors, each `bytes` wide in dst, to compute. */
#define VECTOR_COUNT(step, bytes) (SPAN / (bytes))

/* ---- Reading a Row: `at` counts bytes from the span's start ---- */

INLINE uint word_at(const Row *row, int at)
{
    const uint *words = row->words + ORIGIN + (at >> 2);
    return at & 3 ? permute(words[0], words[1], LOW_WORD + 0x1111 * (at & 3)) : words[0];
}

INLINE Bytes bytes_at(const Row *row, int at)
{
    return (Bytes)(word_at(row, at - 1), word_at(row, at));
}

/* The odd bytes of a word, or the even ones: a multiplication, which spares the busier unit. */
INLINE uint spread(uint word, bool odd)
{
    uint odd_bytes = permute(word, 0, 0x4341);
    return odd ? odd_bytes : multiply_add(odd_bytes, -256, word);
}

/* The bytes at `at` and `at` + 2. Spreading whole words first lets neighbouring taps share that. */
INLINE uint halves_at(const Row *row, int at)
{
    const uint *words = row->words + ORIGIN + (at >> 2);
    uint halves = spread(words[0], at & 1);
    return at & 2 ? permute(halves, spread(words[1], at & 1), 0x5432) : halves;
}

INLINE Sums sums_at(const Row *row, int at)
{
    return (Sums)(halves_at(row, at), halves_at(row, at + 1));
}

INLINE uint pixel_at(const Row *row, int x)
{
    if (PIXEL_BYTES == 1)
        return permute(row->words[ORIGIN + (x >> 2)], 0, 0x4440 + (x & 3));
    return word_at(row, x * PIXEL_BYTES);
}

/* Pixels x and on. The top byte of an RGB pixel is arbitrary. */
INLINE Words pixels_at(const Row *row, int x)
{
    return (Words)(pixel_at(row, x), pixel_at(row, x + 1), pixel_at(row, x + 2),
                   pixel_at(row, x + 3));
}

/* ---- Borders ---- */

/* The bytes of a row's last span that lie in dst. A constant on a GPU, so that only the words that
 * can hold a border are mended. */
INLINE int tail_of(Step step)
{
    return IN_REGISTERS ? TAIL : (step.span.row_bytes - 1) % SPAN + 1;
}

INLINE int src_tail_of(Step step)
{
    return tail_of(step) * CHANNELS / DST_CHANNELS;
}

#define EACH_NIBBLE(f) (f(0) | f(1) << 4 | f(2) << 8 | f(3) << 12)

/* Selects `kept` bytes of the high word, then repeats the pixel that ends there. */
INLINE uint repeat_after(int kept, int pixel_bytes)
{
#define AFTER(i) (4 + (i < kept ? i : kept - pixel_bytes + (i - kept) % pixel_bytes))
    return EACH_NIBBLE(AFTER);
}

/* Selects the word that comes before the high word, if that one's first pixel repeats. */
INLINE uint repeat_before(void)
{
#define BEFORE(i) (4 + (i + 8) % PIXEL_BYTES)
    return EACH_NIBBLE(BEFORE);
}

/* Mends word `w` from the one before it, as far as `halo` bytes past the image's `end`. In every
 * work-item `end` is `tail` and a whole number of `span`s. */
INLINE void mend_end(Row *row, int w, int end, int tail, int span, int halo, int pixel_bytes)
{
    int past = 4 * w + 3 - tail;
    if (past < 0 || past % span >= halo + 3)
        return;
    uint selector = end >= 4 * w + 4               ? HIGH_WORD
                    : tail % 4 != 0 && end > 4 * w ? repeat_after(tail % 4, pixel_bytes)
                                                   : repeat_after(0, pixel_bytes);
    uint *word = &row->words[ORIGIN + w];
    *word = permute(word[-1], *word, selector);
}

INLINE void replicate_border(Row *row, Step step)
{
    Span span = step.src_span;
    FOR_REGISTERS (int w = -1; 4 * w + 4 > -HALO; w--) {
        uint *word = &row->words[ORIGIN + w];
        *word = permute(*word, word[1], span.first + 4 * w < 0 ? repeat_before() : LOW_WORD);
    }
    FOR_REGISTERS (int w = 0; HALO > 0 && 4 * w < SRC_SPAN + HALO; w++)
        mend_end(row, w, span.row_bytes - span.first, src_tail_of(step), SRC_SPAN, HALO,
                 PIXEL_BYTES);
}

/* ---- Gray rows between the stages of a filter ---- */

INLINE void set_bytes(Row *row, int vector, Bytes bytes, bool when)
{
    uint word = packed(bytes);
    row->words[ORIGIN + vector] = when ? word : row->words[ORIGIN + vector];
}

/* Replicates the border by one pixel in a row of VECTORS + 1 vectors that starts `lead` pixels
 * before the span. */
INLINE void extend_by_one(Row *row, int lead, Step step)
{
    uint *first = &row->words[ORIGIN];
    *first = permute(*first, 0, LOW_WORD + (step.span.first == 0 ? 1 << 4 * (lead - 1) : 0));
    int end = step.span.row_bytes - step.span.first + lead;
    FOR_REGISTERS (int w = 0; w <= VECTORS; w++)
        mend_end(row, w, end, tail_of(step) + lead, SPAN, 1, 1);
}

/* ---- Loading ---- */

/* `at`, or the nearest place where an access of `bytes` starts within the image's row. If it is
 * aligned, it ends within the stride too. */
INLINE int within_row(int at, int bytes, Step step)
{
    Span span = step.src_span;
    if (at < 0)
        return max(at, -span.first);
    return at < src_tail_of(step) ? at : min(at, (span.row_bytes - span.first - 1) & -bytes);
}

/* Loads `count` words from word `w` of the span. */
INLINE void load_words(Row *row, global const uchar *start, Step step, int w, int count)
{
    global const uchar *address = start + within_row(4 * w, 4 * count, step);
    uint *words = row->words + ORIGIN + w;
    if (SRC_ALIGNMENT == 1) {
        words[0] = 0;
        FOR_REGISTERS (int i = 0; i < 4; i++)
            words[0] |= (uint)start[within_row(4 * w + i, 1, step)] << 8 * i;
        return;
    }
    uint4 loaded = count == 1   ? (uint4)(*(global const uint *)address)
                   : count == 2 ? (*(global const uint2 *)address).xyxy
                                : *(global const uint4 *)address;
    const uint lanes[4] = {loaded.x, loaded.y, loaded.z, loaded.w};
    FOR_REGISTERS (int i = 0; i < 4; i++) {
        if (i < count)
            words[i] = lanes[i];
    }
}

/* `start` is the span's first byte. */
INLINE void fetch_row(Row *row, global const uchar *start, Step step)
{
    FOR_REGISTERS (int w = 0; w < SRC_WORDS; w += SRC_ACCESS)
        load_words(row, start, step, w, SRC_ACCESS);
    FOR_REGISTERS (int w = 0; w < HALO_WORDS; w += HALO_ACCESS) {
        load_words(row, start, step, w - HALO_WORDS, HALO_ACCESS);
        load_words(row, start, step, w + SRC_WORDS, HALO_ACCESS);
    }
}

/* ---- Storing ---- */

INLINE void begin_output(Output *out, Lines lines, Step step)
{
}

INLINE void put_bytes(Output *out, int vector, Bytes bytes)
{
    out->words[vector] = packed(bytes);
}

INLINE void put_unchanged(Output *out, int vector, const Row *row)
{
    out->words[vector] = row->words[ORIGIN + vector];
}

INLINE void put_pixels(Output *out, int vector, Words pixels)
{
    uint *words = out->words + vector * DST_PIXEL_BYTES;
    const uint lanes[4] = {pixels.x, pixels.y, pixels.z, pixels.w};
    FOR_REGISTERS (int i = 0; i < DST_PIXEL_BYTES; i++) {
        if (DST_PIXEL_BYTES == 1)
            words[i] = packed(byte_of(pixels, 0));
        else if (DST_PIXEL_BYTES == 3)
            words[i] = permute(lanes[i], lanes[i + 1], 0x654210 >> 4 * i);
        else
            words[i] = lanes[i];
    }
}

/* Stores the first `count` bytes: as many of the widest pieces as fit, then ever narrower ones. */
INLINE void store_start(const Output *out, global uchar *start, int count, bool when)
{
    const int widest = DST_ALIGNMENT == 1 ? 1 : 4 * ACCESS_WORDS(VECTORS, DST_ALIGNMENT);
    FOR_REGISTERS (int at = 0; at < SPAN; at += widest) {
        if (at + widest <= count)
            store_if(when, start + at, out->words + at / 4, at % 4, widest);
    }
    FOR_REGISTERS (int shift = 3; shift >= 0; shift--) {
        int bytes = 1 << shift, at = count & -2 * bytes;
        if (bytes < widest && count & bytes)
            store_if(when, start + at, out->words + at / 4, at % 4, bytes);
    }
}

INLINE void end_output(const Output *out, global uchar *start, Step step)
{
    bool is_ragged = tail_of(step) < SPAN;
    bool is_cut = is_ragged && step.span.first + SPAN > step.span.row_bytes;
    store_start(out, start, SPAN, step.emits && !is_cut);
    if (is_ragged)
        store_start(out, start, tail_of(step), step.emits && is_cut);
}
