package wire

import (
	"fmt"
	"strconv"
	"strings"
)

// The variables that tell a pod its part of a run. Read them with [Shard].
const (
	// ShardsEnv holds the number of shards. A run with one pod may lack it.
	ShardsEnv = "ESPALIER_SHARDS"
	// ShardIndexEnv is set by Kubernetes in each pod of an Indexed Job.
	ShardIndexEnv = "JOB_COMPLETION_INDEX"
	// ShardListEnv is set where a Job runs only some of the shards. It has their numbers, in the order of the Job's indexes.
	ShardListEnv = "ESPALIER_SHARD_LIST"
)

// Shard returns this pod's shard, counted from 0, and the number of shards.
func Shard(getenv func(string) string) (index, count int, err error) {
	if getenv(ShardsEnv) == "" {
		return 0, 1, nil
	}
	count, countErr := strconv.Atoi(getenv(ShardsEnv))
	index, err = strconv.Atoi(getenv(ShardIndexEnv))
	if list := strings.Fields(getenv(ShardListEnv)); err == nil && index >= 0 && index < len(list) {
		index, err = strconv.Atoi(list[index])
	}
	if countErr != nil || err != nil || index < 0 || index >= count {
		return 0, 0, fmt.Errorf("%s=%q and %s=%q do not name a shard", ShardIndexEnv, getenv(ShardIndexEnv), ShardsEnv, getenv(ShardsEnv))
	}
	return index, count, nil
}

// ShardList is the value of [ShardListEnv].
func ShardList(shards []int32) string { return strings.Trim(fmt.Sprint(shards), "[]") }
