// Package cuda trains networks on an NVIDIA GPU. It loads the driver at run time and embeds its kernels as PTX, which
// the driver compiles for the card, so building needs no toolkit and running needs only the driver.
//
// A queue does not launch the kernels that layers call. It records them as ops, and at the end of each direction of
// a pass it packs the ops into as few launches as their dependencies allow. Only the inputs, the network's output and
// its gradient cross the bus: the loss is Go's, as on the CPU.
//
// Sums over rows are atomic additions, whose order varies. So two runs agree only up to rounding.
package cuda

//go:generate go run ./gen
