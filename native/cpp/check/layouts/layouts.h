// Where CUTLASS says that each lane's values lie. Its headers and the emulation's cannot share a file.
#pragma once

enum class Fragment { a, b, sums };

// Of mma.m16n8k16 in bf16: the place, in the column-major matrix, of a lane's value. `b` is [8, 16].
int placeInProduct(Fragment, int lane, int value);
// Of ldmatrix.x4: the place of a lane's 16-bit value, among the 32 rows of 8 that the lanes name.
int placeInRows(bool isTransposed, int lane, int value);
