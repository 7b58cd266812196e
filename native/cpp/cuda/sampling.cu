// Draws each row's token, under its temperature, top-k, top-p and allowed tokens. A block takes a row.
//
// Masses are whole numbers here, so their sums do not depend on any order. Nothing is sorted: the few candidates that
// can matter are gathered, and each cut is found by bisecting on their rank.
#include "ranks.h"
#include "softmax.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// The likeliest candidate has 2^40, so the sum over any vocabulary fits.
using Mass = unsigned long long;

struct Candidate {
  Rank rank;
  Mass mass;
};

// The tokens that a row may take.
struct Candidates {
  const float* logits;
  // Null for all.
  const int32_t* ids;
  unsigned count;
  float top, sharpness;

  __device__ int32_t idOf(unsigned i) const { return ids ? ids[i] : static_cast<int32_t>(i); }
  __device__ Rank rankAt(unsigned i) const { return rankOf(logits[idOf(i)], i); }
  __device__ Mass massAt(unsigned i) const {
    const float mass = expf((logits[idOf(i)] - top) * sharpness);
    return mass > 0 ? static_cast<Mass>(mass * 0x1p40f) : 0;
  }
};

// Below `total`, unless that is 0.
__device__ Mass shareOf(double share, Mass total) {
  const auto part = static_cast<Mass>(share * static_cast<double>(total));
  return part < total ? part : total - (total > 0);
}

// The first candidate at which the cumulative mass passes the draw. A thread has a run of them.
__device__ unsigned drawInOrder(const Candidates& c, double uniform) {
  const unsigned each = divideUp(c.count, blockDim.x), end = smaller(c.count, (threadIdx.x + 1) * each);
  Mass own = 0;
  for (unsigned i = threadIdx.x * each; i < end; i++) own += c.massAt(i);
  const Mass target = shareOf(uniform, acrossBlock(own));
  Mass passed = sumBefore(own);
  unsigned found = 0;
  if (passed + own > target) {
    for (unsigned i = threadIdx.x * each; passed <= target; passed += c.massAt(i++)) found = i;
  }
  return acrossBlock(found, Max{});
}

// The best rank at which `weightFrom(rank)`, this thread's share of what is at least that good, adds up past `target`.
template <class WeightFrom>
__device__ Rank rankPassing(Mass target, unsigned count, const WeightFrom& weightFrom) {
  unsigned indexBits = 0;
  while (count >> indexBits != 0) indexBits++;
  // An index is inverted, so the bits that none uses are ones.
  Rank found = static_cast<uint32_t>(~Rank{0} << indexBits);
  for (unsigned bit = 64; bit-- > 0;) {
    const Rank tried = found | Rank{1} << bit;
    if (tried != found && acrossBlock<Mass>(weightFrom(tried)) > target) found = tried;
  }
  return found;
}

// Gathers all candidates that can be within the cuts, in any order, and gives how many.
__device__ unsigned gather(Candidate* list, const Candidates& c, const Draw& draw, Rank ownBest, Mass total) {
  __shared__ unsigned gathered;
  if (threadIdx.x == 0) gathered = 0;
  __syncthreads();
  // At least k candidates are as good as the k-th best of the threads' own best.
  const bool hasFloor = draw.topK > 0 && draw.topK <= blockDim.x;
  const Rank floor = hasFloor ? rankPassing(draw.topK - 1, c.count, [&](Rank rank) { return ownBest >= rank; }) : 0;
  // Those below this add up to less than 1 − topP.
  const Mass negligible = draw.topK > 0 ? 0 : shareOf(1 - draw.topP, total) / c.count / 2;
  for (unsigned i = threadIdx.x; i < c.count; i += blockDim.x) {
    const Candidate own{c.rankAt(i), c.massAt(i)};
    if (own.rank >= floor && own.mass > negligible) list[atomicAdd(&gathered, 1u)] = own;
  }
  __syncthreads();
  return gathered;
}

// The same from the likeliest down, within the cuts.
__device__ unsigned drawByRank(Candidate* list, const Candidates& c, const Draw& draw, Rank ownBest) {
  Mass reach = 0;
  for (unsigned i = threadIdx.x; i < c.count && draw.topK == 0; i += blockDim.x) reach += c.massAt(i);
  reach = acrossBlock(reach);
  const unsigned count = gather(list, c, draw, ownBest, reach);
  const auto sumFrom = [&](Rank rank, bool isMass) {
    Mass sum = 0;
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x)
      sum += list[i].rank < rank ? 0 : isMass ? list[i].mass : 1;
    return sum;
  };
  const auto massFrom = [&](Rank rank) { return sumFrom(rank, true); };
  if (draw.topK > 0) {
    const auto countFrom = [&](Rank rank) { return sumFrom(rank, false); };
    reach = acrossBlock(massFrom(rankPassing(draw.topK - 1, c.count, countFrom)));
  }
  if (draw.topP < 1) {
    const auto needed = static_cast<Mass>(ceil(draw.topP * static_cast<double>(reach)));
    reach = acrossBlock(massFrom(rankPassing(needed - (needed > 0), c.count, massFrom)));
  }
  return count > 0 ? indexOf(rankPassing(shareOf(draw.uniform, reach), c.count, massFrom)) : 0;
}

struct Chosen {
  int32_t id;
  float logprob;
};

}  // namespace

void sampleWithin(const Kernels&, Workers& workers, int32_t* ids, float* logprobs, const float* allLogits,
                  const Draws& given) {
  Call call(workers);
  const size_t rows = given.rows.size(), size = given.vocabulary;
  const Draw* draws = call.upload(given.rows);
  const int32_t* allowed = call.upload(given.allowed);
  size_t room = 0;
  for (const Draw& draw : given.rows) room = std::max(room, !draw.isCut() ? 0 : draw.allowed ? draw.allowed : size);
  // More blocks would only wait, and each needs a list.
  const size_t blocks = std::min(rows, 2 * call.stream.multiprocessors);
  Candidate* lists = call.borrow<Candidate>(blocks * room);
  Chosen* chosen = call.borrow<Chosen>(rows);
  const auto sampleRow = [=] __device__(size_t row) {
    const Draw draw = draws[row];
    const float* logits = allLogits + row * size;
    const Softmax softmax(logits, size, draw.temperature);
    Candidates c{logits, draw.allowed ? allowed + draw.firstAllowed : nullptr,
                 unsigned(draw.allowed ? draw.allowed : size), softmax.top, softmax.sharpness};
    Rank ownBest = 0;
    unsigned found = 0;
    if (draw.isNarrowed() || draw.temperature <= 0) {
      for (unsigned i = threadIdx.x; i < c.count; i += blockDim.x) ownBest = Max{}(ownBest, c.rankAt(i));
      found = indexOf(acrossBlock(ownBest, Max{}));
      c.top = logits[c.idOf(found)];
    }
    if (draw.temperature > 0) {
      found = draw.isCut() ? drawByRank(lists + blockIdx.x * room, c, draw, ownBest) : drawInOrder(c, draw.uniform);
    }
    const int32_t id = c.idOf(smaller(found, c.count - 1));
    if (threadIdx.x == 0) chosen[row] = {id, softmax.logprobOf(logits[id])};
  };
  forEachRow(call, rows, size, sampleRow, blocks);
  std::vector<Chosen> results(rows);
  call.read(results.data(), chosen, rows * sizeof(Chosen));
  for (size_t row = 0; row < rows; row++) ids[row] = results[row].id, logprobs[row] = results[row].logprob;
}

}  // namespace temperkit::cuda
