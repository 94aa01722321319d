// Package input marks faults in what a user supplied, and reads users' text.
package input

import (
	"errors"
	"fmt"
	"io/fs"
)

// Error is a fault in a user's file or settings. Trying again cannot help, so it ends a run with exit code 2.
type Error struct{ cause error }

func (e *Error) Error() string { return e.cause.Error() }
func (e *Error) Unwrap() error { return e.cause }

// Errorf formats like [fmt.Errorf]. The message should name the file, the place and the cause.
func Errorf(format string, args ...any) error {
	return &Error{cause: fmt.Errorf(format, args...)}
}

// Missingf is [Errorf] for a file that is not there, and may yet come. The error matches [fs.ErrNotExist].
func Missingf(format string, args ...any) error {
	return &Error{cause: missing{fmt.Errorf(format, args...)}}
}

type missing struct{ error }

func (missing) Is(target error) bool { return target == fs.ErrNotExist }

// IsError reports whether err is, or wraps, an [Error].
func IsError(err error) bool {
	var target *Error
	return errors.As(err, &target)
}

// CheckVersion refuses a stored file whose format is newer than this program knows.
func CheckVersion(name string, version, newest int) error {
	if version > newest {
		return Errorf("%s has format version %d, and this program reads up to %d; upgrade it", name, version, newest)
	}
	return nil
}
