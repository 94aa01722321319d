package store

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
	"gocloud.dev/gcerrors"
)

const (
	// outagePatience is how long finished work waits in memory for an object store to come back.
	outagePatience = 10 * time.Minute
	longestPause   = 5 * time.Second
)

// outlast repeats a request through an outage, for which the clouds' own clients allow only seconds.
// Until a write has succeeded it repeats only a request that was throttled, so that a wrong address or key fails at once.
func outlast[T any](ctx context.Context, d *Dir, request func() (T, error)) (T, error) {
	if d.disk != "" {
		return request()
	}
	hasWorked, patience := d.hasWritten.Load(), stallLimit
	if hasWorked {
		patience = outagePatience
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = longestPause
	return backoff.Retry(ctx, func() (T, error) {
		value, err := request()
		code := gcerrors.Code(err)
		refused := isNotFound(err) || code == gcerrors.PermissionDenied || code == gcerrors.InvalidArgument || code == gcerrors.FailedPrecondition
		if refused || (!hasWorked && code != gcerrors.ResourceExhausted) {
			err = backoff.Permanent(err)
		}
		return value, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience))
}
