package milp

import (
	"math/big"
	"strconv"
)

// Decimal returns what a model's finite number stands for: the shortest decimal that rounds to it, which is what its
// file said. So 0.1 is a tenth, and three of them make 0.3.
func Decimal(number float64) *big.Rat {
	if whole := int64(number); float64(whole) == number && whole > -1<<53 && whole < 1<<53 {
		return new(big.Rat).SetInt64(whole)
	}
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(number, 'e', -1, 64))
	return exact
}
