// Operations that the CPU puts together from its plain kernels, and that a GPU has kernels of its own for.
#pragma once

#include "experts.h"
#include "muon.h"
#include "sampling.h"

namespace temperkit {

struct CompoundKernels {
  decltype(&temperkit::expertLinear) expertLinear;
  decltype(&temperkit::expertLinearInputGrad) expertLinearInputGrad;
  decltype(&temperkit::expertLinearWeightGrad) expertLinearWeightGrad;
  decltype(&temperkit::muon) muon;
  decltype(&temperkit::sampleWithin) sampleWithin;
};

}  // namespace temperkit
