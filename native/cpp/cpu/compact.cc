// A bf16 matrix's optimiser state, in the matrix's own layout.
//
// A master is the bits of its bf16 weight plus a signed remainder of 16 bits, so it stays an f32. A moment is a float
// of 8 bits, 3 of them the mantissa's, that counts down from the largest exponent among 32 inputs of its output. That
// reaches about 2^-15 of the largest for the signed mean, and 2^-31 for the variance. A step rounds moments up or down
// at random, in proportion, since a slow decay would never move one to nearest.
#include "../training.h"
#include "mxfp4.h"
#include "optimizer.h"

namespace temperkit::ISA {
namespace {

constexpr int kDroppedBits = 20;
constexpr size_t kTopsAt = kPanel * kBlock / sizeof(float);

// One strip of one block.
struct Place {
  const Matrix& w;
  size_t panel, input, lane;

  size_t inWeights() const { return panel * w.panelWords() + w.wordsFor(input) + lane; }
  size_t inMoments() const { return (panel * w.inputs + input) / kBlock * kMomentBlockWords; }
};

void readMasters(Square& to, const Place& at, const float* remainders) {
  for (size_t i = 0, word = at.inWeights(); i < kBlock; i++, word += Bf16::kWords) {
    const Pair rounded = Bf16::read(at.w.data + word), rest = Bf16::read(remainders + word);
    to.halves[0][i] = (Vec)((Bits)rounded.low + (Bits)((Ints)rest.low >> 16));
    to.halves[1][i] = (Vec)((Bits)rounded.high + (Bits)((Ints)rest.high >> 16));
  }
}

// A tie that is rounded down leaves one more than 16 bits hold, and so moves by the last place of an f32.
INLINE Vec remainderOf(Vec master, Vec rounded) {
  const Ints rest = (Ints)((Bits)master - (Bits)rounded);
  return (Vec)((Bits)(rest < INT16_MAX ? rest : Ints{} + INT16_MAX) << 16);
}

size_t writeMasters(const Place& at, float* remainders, const Square& from) {
  Ints changed{};
  for (size_t i = 0, word = at.inWeights(); i < kBlock; i++, word += Bf16::kWords) {
    const Vec low = from.halves[0][i], high = from.halves[1][i];
    const Pair before = Bf16::read(at.w.data + word), after = {Bf16::round(low), Bf16::round(high)};
    changed -= (before.low != after.low) + (before.high != after.high);
    Bf16::write(at.w.data + word, after);
    Bf16::write(remainders + word, {remainderOf(low, after.low), remainderOf(high, after.high)});
  }
  return acrossLanes(changed, [](Ints a, Ints b) { return a + b; })[0];
}

template <bool Signed>
constexpr int kLargestCode = Signed ? 127 : 255;

template <bool Signed>
void readMoments(Square& to, const Place& at, const float* moments) {
  const float *block = moments + at.inMoments(), *strip = block + at.lane;
  for (size_t half = 0; half < 2; half++) {
    const Vec top = powersOfTwo(bytesOf(block + kTopsAt) + half * kHalfPanel + at.lane);
    const Ints base = ((Ints)top >> kDroppedBits | 7) - kLargestCode<Signed>;
    UNROLL for (size_t i = 0; i < kBlock; i++) {
      const Bits byte = (Bits)load(strip + i / 4 * kPanel + half * kHalfPanel) >> i % 4 * 8;
      const Ints code = (Ints)byte & kLargestCode<Signed>;
      const Bits size = (Bits)((code + base) & (code != 0)) << kDroppedBits;
      to.halves[half][i] = (Vec)(Signed ? size | (byte >> 7) << 31 : size);
    }
  }
}

// `noise()` gives what is added before the dropped bits go. A mean that is out of reach becomes zero, and a variance
// the least in reach, so neither makes a step longer. Values that have been read are written back unchanged.
template <bool Signed, class Noise>
void writeMoments(const Place& at, float* moments, const Square& from, Noise noise) {
  float *block = moments + at.inMoments(), *strip = block + at.lane;
  for (size_t half = 0; half < 2; half++) {
    Ints sizes[kBlock], top{};
    for (size_t i = 0; i < kBlock; i++) {
      sizes[i] = (Ints)(((Bits)magnitudeBits(from.halves[half][i]) + noise()) >> kDroppedBits);
      top = larger(top, sizes[i] | 7);
    }
    for (size_t i = 0; i < kLanes; i++) bytesOf(block + kTopsAt)[half * kHalfPanel + at.lane + i] = top[i] >> 3;
    for (size_t quad = 0; quad < kBlock / 4; quad++) {
      Bits word{};
      UNROLL for (size_t i = 4 * quad; i < 4 * quad + 4; i++) {
        const Ints lowest = Signed ? Ints{} : (sizes[i] > 0) & 1;
        const Bits code = (Bits)larger(sizes[i] - top + kLargestCode<Signed>, lowest);
        word |= (Signed ? code | ((Bits)from.halves[half][i] >> 31) << 7 : code) << i % 4 * 8;
      }
      store(strip + quad * kPanel + half * kHalfPanel, (Vec)word);
    }
  }
}

INLINE Bits mix(Bits v) {
  v = (v ^ v >> 16) * 0x85ebca6bu;
  v = (v ^ v >> 13) * 0xc2b2ae35u;
  return v ^ v >> 16;
}

// Adds up `body(place, first row of its panel)` over `count` rows from `first` on.
template <class Body>
size_t forPlaces(Workers& workers, const Matrix& w, size_t first, size_t count, const Body& body) {
  size_t total = 0;
  forRanges(workers, divideUp(count, kPanel), kPanel * w.inputs, [&](size_t begin, size_t end) {
    size_t sum = 0;
    for (size_t row = begin * kPanel; row < end * kPanel; row += kPanel) {
      for (size_t input = 0; input < w.inputs; input += kBlock) {
        for (size_t lane = 0; lane < kHalfPanel; lane += kLanes)
          sum += body({w, (first + row) / kPanel, input, lane}, row);
      }
    }
    __atomic_fetch_add(&total, sum, __ATOMIC_RELAXED);
  });
  return total;
}

// Calls `body(a row's 32 values, half, lane in the half)` for each of the place's outputs that exists.
template <class Body>
INLINE void forOutputs(float* values, size_t rows, const Place& at, const Body& body) {
  for (size_t i = 0; i < 2 * kLanes; i++) {
    const size_t output = i / kLanes * kHalfPanel + at.lane + i % kLanes;
    if (output < rows) body(values + output * at.w.inputs + at.input, i / kLanes, i % kLanes);
  }
}

size_t write(Workers& workers, Matrix w, Slot slot, float* state, const float* values, size_t first, size_t count) {
  return forPlaces(workers, w, first, count, [&](const Place& at, size_t row) -> size_t {
    Square square;
    loadSquare(square, values + row * w.inputs, count - row, w.inputs, at.lane, at.input);
    if (slot == Slot::master) return writeMasters(at, state, square);
    const auto half = [] { return Bits{} + (1u << (kDroppedBits - 1)); };
    if (slot == Slot::mean) return writeMoments<true>(at, state, square, half), 0;
    return writeMoments<false>(at, state, square, half), 0;
  });
}

void read(Workers& workers, Matrix w, Slot slot, const float* state, float* values, size_t first, size_t count) {
  forPlaces(workers, w, first, count, [&](const Place& at, size_t row) {
    Square square;
    if (slot == Slot::master) readMasters(square, at, state);
    if (slot == Slot::mean) readMoments<true>(square, at, state);
    if (slot == Slot::variance) readMoments<false>(square, at, state);
    forOutputs(values + row * w.inputs, count - row, at, [&](float* to, size_t half, size_t lane) {
      for (size_t i = 0; i < kBlock; i++) to[i] = square.halves[half][i][lane];
    });
    return size_t{0};
  });
}

size_t adamw(Workers& workers, Matrix w, float* remainders, float* mean, float* variance, float* gradient,
             const AdamW& settings, uint32_t seed) {
  return forPlaces(workers, w, 0, w.outputs, [&](const Place& at, size_t row) {
    Square gradients, masters, means, variances;
    loadSquare(gradients, gradient + row * w.inputs, w.outputs - row, w.inputs, at.lane, at.input);
    forOutputs(gradient + row * w.inputs, w.outputs - row, at, [](float* values, size_t, size_t) {
      std::memset(values, 0, kBlock * sizeof(float));
      __builtin_prefetch(values + kBlock, 1), __builtin_prefetch(values + kBlock + kLine, 1);
    });
    readMasters(masters, at, remainders);
    readMoments<true>(means, at, mean);
    readMoments<false>(variances, at, variance);
    const AdamWStep step(settings);
    for (size_t half = 0; half < 2; half++) {
      for (size_t i = 0; i < kBlock; i++) {
        step(masters.halves[half][i], means.halves[half][i], variances.halves[half][i], gradients.halves[half][i]);
      }
    }
    Bits random =
        mix(mix(Bits{} + seed) + static_cast<uint32_t>(at.inMoments() + at.lane) + (Bits)laneNumbers(LaneIndices{}));
    const auto noise = [&] { return (random = random * 1664525u + 1013904223u) >> (32 - kDroppedBits); };
    writeMoments<true>(at, mean, means, noise);
    writeMoments<false>(at, variance, variances, noise);
    return writeMasters(at, remainders, masters);
  });
}

}  // namespace

extern const CompactKernels compactKernels;
const CompactKernels compactKernels = {write, read, adamw};

}  // namespace temperkit::ISA
