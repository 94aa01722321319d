package wire

import "testing"

func TestShard(t *testing.T) {
	for _, test := range []struct {
		shards, jobIndex, list string
		index, count           int
	}{
		{"", "", "", 0, 1},
		{"4", "3", "", 3, 4},
		{"8", "1", ShardList([]int32{2, 5, 7}), 5, 8},
		{"4", "4", "", 0, 0},
		{"4", "", "", 0, 0},
		{"4", "0", "9", 0, 0},
	} {
		env := map[string]string{ShardsEnv: test.shards, ShardIndexEnv: test.jobIndex, ShardListEnv: test.list}
		index, count, err := Shard(func(name string) string { return env[name] })
		if index != test.index || count != test.count || (err != nil) != (test.count == 0) {
			t.Errorf("%v: got shard %d of %d, %v", env, index, count, err)
		}
	}
}
