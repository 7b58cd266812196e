// Moves weights into and out of their formats.
#include "rounding.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

__device__ float countChanges(const Unit& before, const Unit& after) {
  float changed = 0;
#pragma unroll
  for (unsigned i = 0; i < kUnit; i++) changed += before.values[i] != after.values[i];
  return changed;
}

// Where the unit's codes lie, as words of their own size.
template <class Word, class Format>
__device__ Word& codesAt(const Packed<Format>& w, size_t row, unsigned unit) {
  return reinterpret_cast<Word*>(w.pieceAt(row, unit / kGroupUnits, unit % kGroupLanes))[unit / kGroupLanes % 2];
}

template <class Format>
__device__ auto& scaleAt(const Packed<Format>& w, size_t row, unsigned block) {
  using Scale = std::conditional_t<sizeof(typename Format::Scales) == 2, uint8_t, uint16_t>;
  return reinterpret_cast<Scale*>(w.scales + row * w.groups)[block];
}

// Gives how many of the block's values changed.
template <class Format>
__device__ float packBlock(const Packed<Format>& w, size_t row, unsigned block, const float* values, unsigned inputs,
                           ScaleRule scaleRule) {
  constexpr bool kIsInt8 = std::is_same_v<Format, Int8>;
  using Word = std::conditional_t<kIsInt8, unsigned long long, uint32_t>;
  const unsigned first = block * kGroupLanes;
  Unit units[kGroupLanes], before[kGroupLanes];
  float extreme = 0, changed = 0;
#pragma unroll
  for (unsigned i = 0; i < kGroupLanes; i++) {
    units[i] = floatsAt(values, first + i, inputs);
    before[i] = w.unitAt(row, first + i);
#pragma unroll
    for (const float value : units[i].values) extreme = magnitudeBits(value) > magnitudeBits(extreme) ? value : extreme;
  }
  const RuleOf<Format> rule(extreme, scaleRule);
  auto& scale = scaleAt(w, row, block);
  scale = static_cast<std::remove_reference_t<decltype(scale)>>(rule.scale);
#pragma unroll
  for (unsigned i = 0; i < kGroupLanes; i++) {
    Word word = 0;
#pragma unroll
    for (unsigned place = 0; place < kUnit; place++) {
      word |= Word{rule.codeOf(units[i].values[place])} << (kIsInt8 ? 8 * place : nibbleShift(place));
    }
    codesAt<Word>(w, row, first + i) = word;
    changed += countChanges(before[i], w.unitAt(row, first + i));
  }
  return block * kBlock < inputs ? changed : 0;
}

// The same for a format with no scale. What was in the padding does not count.
template <class Format>
__device__ float packUnit(const Packed<Format>& w, size_t row, unsigned unit, const float* values, unsigned inputs) {
  Unit before = w.unitAt(row, unit);
#pragma unroll
  for (unsigned i = 0; i < kUnit; i++) before.values[i] = unit * kUnit + i < inputs ? before.values[i] : 0;
  const Unit own = floatsAt(values, unit, inputs);
  if constexpr (kIsF32<Format>) {
    const float* v = own.values;
    w.plainAt(row, unit)[0] = {v[0], v[1], v[2], v[3]};
    w.plainAt(row, unit)[kGroupLanes] = {v[4], v[5], v[6], v[7]};
  } else {
    *w.plainAt(row, unit) = toBf16(own);
  }
  return countChanges(before, w.unitAt(row, unit));
}

template <class Format>
__device__ float packPart(const Packed<Format>& w, size_t row, unsigned part, const float* values, unsigned inputs,
                          [[maybe_unused]] ScaleRule rule) {
  if constexpr (Format::kIsScaled) {
    return packBlock(w, row, part, values, inputs, rule);
  } else {
    return packUnit(w, row, part, values, inputs);
  }
}

template <class Format>
double packRows(Call& call, Packed<Format> w, const float* values, unsigned inputs, size_t first, size_t count,
                ScaleRule rule) {
  const size_t parts = w.groups * (Format::kIsScaled ? kGroupBlocks : kGroupUnits);
  return sumOnHost(call, count * parts, [=] __device__(size_t i) -> float {
    return packPart(w, first + i / parts, i % parts, values + i / parts * inputs, inputs, rule);
  });
}

// A file has a unit's codes in order, and a scale for each block, with no padding.
template <bool kWrites>
void moveCodes(Call& call, Matrix matrix, uint32_t* codes, uint8_t* scales, size_t first, size_t count) {
  const Packed<Fp4> w(matrix);
  const size_t stored = matrix.inputs / kUnit, units = kWrites ? w.groups * kGroupUnits : stored;
  forEach(call, count * units, [=] __device__(size_t i) {
    const unsigned unit = i % units;
    const size_t at = i / units * stored + unit;
    uint32_t &own = codesAt<uint32_t>(w, first + i / units, unit), moved = 0;
    uint8_t& scale = scaleAt(w, first + i / units, unit / kGroupLanes);
    const uint32_t word = !kWrites ? own : unit < stored ? codes[at] : 0;
    for (unsigned place = 0; place < kUnit; place++) {
      const unsigned inFile = 4 * place, here = nibbleShift(place);
      moved |= (word >> (kWrites ? inFile : here) & 0xfu) << (kWrites ? here : inFile);
    }
    (kWrites ? own : codes[at]) = moved;
    if (unit % kGroupLanes != 0) return;
    (kWrites ? scale : scales[at / kGroupLanes]) = !kWrites ? scale : unit < stored ? scales[at / kGroupLanes] : 0;
  });
}

template <class Format>
void unpackRows(const Call& call, float* out, Packed<Format> w, size_t inputs, const int32_t* ids, size_t count) {
  const size_t units = divideUp(inputs, kUnit);
  forEach(call, count * units, [=] __device__(size_t i) {
    const Unit unit = w.unitAt(ids[i / units], i % units);
#pragma unroll
    for (unsigned place = 0; place < kUnit; place++) {
      const size_t input = i % units * kUnit + place;
      if (input < inputs) out[i / units * inputs + input] = unit.values[place];
    }
  });
}

}  // namespace

size_t matrixWords(const Matrix& w) {
  const size_t row = withFormat(w.precision, [&](auto format) { return Packed<decltype(format)>(w).rowBytes(); });
  return divideUp(w.outputs * row, sizeof(float));
}

size_t quantize(Workers& workers, Matrix w, const float* values, size_t first, size_t count, ScaleRule rule) {
  Call call(workers);
  return static_cast<size_t>(withFormat(w.precision, [&](auto format) {
    return packRows(call, Packed<decltype(format)>(w), values, w.inputs, first, count, rule);
  }));
}

size_t pack(Workers& workers, Matrix w, const float* values, size_t first, size_t count) {
  return quantize(workers, w, values, first, count, ScaleRule::even);
}

void writeCodes(Workers& workers, Matrix w, uint8_t* hostCodes, uint8_t* hostScales, size_t first, size_t count) {
  Call call(workers);
  uint32_t* codes = call.borrow<uint32_t>(count * w.inputs / kUnit);
  uint8_t* scales = call.borrow<uint8_t>(count * w.inputs / kBlock);
  call.write(codes, hostCodes, count * w.inputs / 2);
  call.write(scales, hostScales, count * w.inputs / kBlock);
  moveCodes<true>(call, w, codes, scales, first, count);
}

void readCodes(Workers& workers, Matrix w, uint8_t* hostCodes, uint8_t* hostScales, size_t first, size_t count) {
  Call call(workers);
  uint32_t* codes = call.borrow<uint32_t>(count * w.inputs / kUnit);
  uint8_t* scales = call.borrow<uint8_t>(count * w.inputs / kBlock);
  moveCodes<false>(call, w, codes, scales, first, count);
  call.read(hostCodes, codes, count * w.inputs / 2);
  call.read(hostScales, scales, count * w.inputs / kBlock);
}

void roundToMxfp8(Workers& workers, float* out, const float* x, size_t blocks, ScaleRule rule) {
  static_assert(kBlock == kWarp, "a lane takes one value of a block");
  forEachWarp(Call(workers), blocks, [=] __device__(size_t block) {
    const float value = x[block * kBlock + lane()];
    const int32_t scale = scaleByte<E4M3>(acrossWarp(magnitudeBits(value), Max{}), rule);
    // Twice the scale is never denormal.
    const float size =
        scale == kNanScale ? NAN : roundTo<E4M3>(value, scale).magnitude * 0.5f * powerOfTwo(scale + 1 - kBias);
    out[block * kBlock + lane()] = copysignf(size, value);
  });
}

void unpack(Workers& workers, float* out, Matrix w, const int32_t* hostIds, size_t count) {
  const Call call(workers);
  const int32_t* ids = call.upload(hostIds, count);
  withFormat(w.precision,
             [&](auto format) { unpackRows(call, out, Packed<decltype(format)>(w), w.inputs, ids, count); });
}

}  // namespace temperkit::cuda
