// Rounds to MXFP4 and MXFP8, with the same bytes as @temperkit/qat-mxfp4.
//
// The processor treats denormals as zero here, so values are scaled as integers.
#pragma once

#include "mxfp4.h"

namespace temperkit::ISA {

// An element type. The exponents are those of its smallest normal value and of its largest value.
struct E2M1 {
  static constexpr int kMantissaBits = 1, kMinExponent = 0, kMaxExponent = 2;
  static constexpr float kMax = 6;
};
struct E4M3 {
  static constexpr int kMantissaBits = 3, kMinExponent = -6, kMaxExponent = 8;
  static constexpr float kMax = 448;
};

// The scale bytes of blocks whose largest magnitudes have these bits.
template <class Type>
INLINE Ints scaleBytes(Ints largest, ScaleRule rule) {
  constexpr auto kMaxFraction = static_cast<int32_t>((Type::kMax / (1 << Type::kMaxExponent) - 1) * kExponentUnit);
  const Ints exponent = largest >> 23, fraction = largest & (kExponentUnit - 1);
  const Ints roundsUp = fraction >= kExponentUnit - (kExponentUnit >> (Type::kMantissaBits + 1));
  const Ints doubled = rule == ScaleRule::even ? roundsUp : rule == ScaleRule::rceil ? fraction > kMaxFraction : Ints{};
  // Doubling here would round a finite value up to infinity.
  const Ints overflows = roundsUp & (exponent == kNanScale - 1);
  const Ints bytes = larger(exponent - Type::kMaxExponent - (doubled & ~overflows), Ints{});
  return exponent == kNanScale ? exponent : bytes;
}

// The bits of |v| / scale, whose exponent may run below zero.
INLINE Ints quotientBits(Vec v, Ints scales) {
  const Ints bits = magnitudeBits(v);
  const Ints denormal = (Ints) __builtin_convertvector(larger(bits, Ints{} + 1), Vec) - 149 * kExponentUnit;
  const Ints quotient = (bits < kExponentUnit ? denormal : bits) - (scales - kBias) * kExponentUnit;
  return bits == 0 ? Ints{} + INT32_MIN : quotient;
}

struct Rounded {
  Vec magnitude;
  Ints code;
};

// To nearest, ties to even, saturating: adding a number whose last place is the element's makes the processor round.
template <class Type>
INLINE Rounded roundTo(Ints quotient) {
  constexpr int32_t kLeast = kBias + Type::kMinExponent;
  const Ints limit = (Ints)splat(Type::kMax), bits = larger(quotient < limit ? quotient : limit, Ints{});
  const Ints exponent = larger(bits >> 23, Ints{} + kLeast);
  const Vec rounder = (Vec)((exponent + 23 - Type::kMantissaBits) << 23), sum = (Vec)bits + rounder;
  return {sum - rounder, (Ints)sum - (Ints)rounder + ((exponent - kLeast) << Type::kMantissaBits)};
}

// Quantises a block, from input `first` on, for kLanes of its outputs.
inline void quantizeLanes(float* block, const float* values, size_t rows, size_t inputs, size_t output, size_t first,
                          ScaleRule rule) {
  Vec squares[kBlock / kLanes][kLanes];
  Ints largest{};
  for (size_t square = 0; square < kBlock / kLanes; square++) {
    loadTransposed(squares[square], values, inputs, rows, inputs, output, first + square * kLanes);
    UNROLL for (const Vec v : squares[square]) largest = larger(largest, magnitudeBits(v));
  }
  const Ints scales = scaleBytes<E2M1>(largest, rule);
  // Under `even`, a quotient that is zero in f32, at 2^-150 or less, loses its sign.
  const Ints signedFrom = Ints{} + (rule == ScaleRule::even ? (kBias - 150) * kExponentUnit + 1 : INT32_MIN);
  const auto codeOf = [&](size_t input) {
    const Vec v = squares[input / kLanes][input % kLanes];
    const Ints quotient = quotientBits(v, scales);
    return roundTo<E2M1>(quotient).code | (((Ints)v < 0) & (quotient >= signedFrom) & 8);
  };
  for (size_t unit = 0; unit < kUnits; unit++) {
    Bits words{};
    for (size_t i = 0; i < kUnitInputs; i++) words |= (Bits)codeOf(unit * kUnitInputs + i) << 4 * i;
    store(block + unit * kPanel + output, (Vec)(words & (Bits)(scales != kNanScale)));
  }
  for (size_t lane = 0; lane < kLanes; lane++) bytesOf(block + kCodeWords)[output + lane] = scales[lane];
}

inline size_t quantizePanel(float* block, const float* values, size_t rows, size_t inputs, ScaleRule rule) {
  Ints changed{};
  for (size_t first = 0; first < inputs; first += kBlock, block += kMxfp4BlockWords) {
    float before[kBlock * Bf16::kWords], after[kBlock * Bf16::kWords];
    dequantizeBlock(before, block);
    for (size_t output = 0; output < kPanel; output += kLanes) {
      quantizeLanes(block, values, rows, inputs, output, first, rule);
    }
    dequantizeBlock(after, block);
    for (size_t i = 0; i < kBlock * Bf16::kWords; i += kLanes) {
      const Pair a = Bf16::read(before + i), b = Bf16::read(after + i);
      changed -= (a.low != b.low) + (a.high != b.high);
    }
  }
  size_t total = 0;
  for (size_t lane = 0; lane < kLanes; lane++) total += changed[lane];
  return total;
}

inline size_t quantize(Workers& workers, Matrix matrix, const float* values, size_t first, size_t count,
                       ScaleRule rule) {
  size_t changed = 0;
  forRanges(workers, divideUp(count, kPanel), kPanel * matrix.inputs, [&](size_t begin, size_t end) {
    for (size_t row = begin * kPanel; row < end * kPanel; row += kPanel) {
      float* panel = matrix.panel((first + row) / kPanel);
      const size_t here = quantizePanel(panel, values + row * matrix.inputs, count - row, matrix.inputs, rule);
      __atomic_fetch_add(&changed, here, __ATOMIC_RELAXED);
    }
  });
  return changed;
}

// Calls `move(ours, theirs)` for each byte of `count` rows from `first` on, and its twin in a file's row-major arrays.
template <class Move>
void pairBytes(Workers& workers, Matrix matrix, uint8_t* codes, uint8_t* scales, size_t first, size_t count,
               const Move& move) {
  const size_t blocks = matrix.inputs / kBlock;
  forRanges(workers, divideUp(count, kPanel), kPanel * matrix.inputs, [&](size_t begin, size_t end) {
    for (size_t row = begin * kPanel; row < least(count, end * kPanel); row++) {
      float* block = matrix.panel((first + row) / kPanel);
      const size_t output = row % kPanel;
      for (size_t index = row * blocks; index < (row + 1) * blocks; index++, block += kMxfp4BlockWords) {
        UNROLL for (size_t i = 0; i < kBlock / 2; i++) {
          move(bytesOf(block + i / sizeof(float) * kPanel + output)[i % sizeof(float)], codes[index * kBlock / 2 + i]);
        }
        move(bytesOf(block + kCodeWords)[output], scales[index]);
      }
    }
  });
}

inline void writeCodes(Workers& workers, Matrix matrix, uint8_t* codes, uint8_t* scales, size_t first, size_t count) {
  if (count % kPanel != 0) std::memset(matrix.panel(matrix.panels() - 1), 0, matrix.panelWords() * sizeof(float));
  pairBytes(workers, matrix, codes, scales, first, count, [](uint8_t& ours, uint8_t theirs) { ours = theirs; });
}

inline void readCodes(Workers& workers, Matrix matrix, uint8_t* codes, uint8_t* scales, size_t first, size_t count) {
  pairBytes(workers, matrix, codes, scales, first, count, [](uint8_t ours, uint8_t& theirs) { theirs = ours; });
}

inline void roundToMxfp8(Workers& workers, float* out, const float* x, size_t blocks, ScaleRule rule) {
  forRanges(workers, blocks, kBlock, [&](size_t begin, size_t end) {
    for (size_t first = begin * kBlock; first < end * kBlock; first += kBlock) {
      const Ints scales = scaleBytes<E4M3>(largestInBlock(x + first), rule);
      // Twice the scale, which is never denormal.
      const Vec doubled = select(scales == kNanScale, splat(NAN), (Vec)((Bits)(scales + 1) << 23));
      UNROLL for (size_t i = 0; i < kBlock; i += kLanes) {
        const Vec v = load(x + first + i),
                  magnitude = roundTo<E4M3>(quotientBits(v, scales)).magnitude * 0.5f * doubled;
        store(out + first + i, (Vec)((Ints)magnitude | ((Ints)v & INT32_MIN)));
      }
    }
  });
}

}  // namespace temperkit::ISA
