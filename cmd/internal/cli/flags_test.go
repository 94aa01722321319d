package cli

import "testing"

func TestAPercentageIsTheSameGapAsItsFraction(t *testing.T) {
	for text, want := range map[string]Gap{"0.008": 0.008, "0.8%": 0.008, "0.07 %": 0.0007, "1%": 0.01, "1e-4": 0.0001} {
		var got Gap
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "%", "NaN", "inf", "0,5"} {
		if new(Gap).Set(text) == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestABareTimeIsSeconds(t *testing.T) {
	for text, want := range map[string]Duration{"60": "1m0s", "0.5": "500ms", "1h30m": "1h30m0s", "0": "", "0s": ""} {
		got := Duration("1s")
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
}
