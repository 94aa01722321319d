//go:build cgo

package binding

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// Library describes an engine's shared library.
type Library struct {
	// Title is the engine's name in messages.
	Title string
	Location
	// Major is the only major version that is supported, and Package is how conda-forge names it.
	Major   int
	Package string
	// Bind takes an open library into use if it is whole and of that major version.
	// It returns the library's version, or zeros if it has none, and the first function that it lacks.
	Bind func(handle unsafe.Pointer) (version [3]int, missing string)
}

var errAbsent = errors.New("there is no such library")

// Load binds the first usable library and returns its version, such as "10.1.0".
func (l Library) Load() (string, error) {
	var faults []string
	places := l.Places()
	for _, place := range places {
		version, err := l.open(place)
		if err == nil {
			return version, nil
		}
		if !errors.Is(err, errAbsent) {
			faults = append(faults, err.Error())
		}
	}
	if faults == nil {
		faults = []string{"found no library at " + strings.Join(places, ", ")}
	}
	return "", fmt.Errorf("cannot load %s: %s; install %[1]s %[3]d (for example: micromamba install -c conda-forge %s) and set %s to its %s",
		l.Title, strings.Join(faults, "; "), l.Major, l.Package, l.Env, l.File)
}

// opening is a call of dlopen that may be under way.
type opening = func() (unsafe.Pointer, error)

// preloads has an opening for each place that [Location.Preload] has begun and no load has taken over.
var preloads sync.Map

// Preload opens the first place in the background, for [Library.Load] to take over. That reports any fault.
func (l Location) Preload() {
	place := l.Places()[0]
	open := sync.OnceValues(func() (unsafe.Pointer, error) { return dlopen(place) })
	preloads.Store(place, open)
	go open() //nolint:errcheck // see above
}

// handleOf opens a place once, so that one dlclose unloads it.
func handleOf(place string) (unsafe.Pointer, error) {
	if open, begun := preloads.LoadAndDelete(place); begun {
		return open.(opening)()
	}
	return dlopen(place)
}

func (l Library) open(place string) (string, error) {
	handle, err := handleOf(place)
	if err != nil {
		return "", err
	}
	numbers, missing := l.Bind(handle)
	version := fmt.Sprintf("%d.%d.%d", numbers[0], numbers[1], numbers[2])
	switch {
	case numbers[0] == 0:
		err = fmt.Errorf("%s is not %s", place, l.Title)
	case numbers[0] != l.Major:
		err = fmt.Errorf("%s is %s %s, and only %[2]s %[4]d is supported", place, l.Title, version, l.Major)
	case missing != "":
		err = fmt.Errorf("%s is %s %s, but it lacks %s", place, l.Title, version, missing)
	default:
		return version, nil
	}
	C.dlclose(handle) // or the next candidate could pick up this one's dependencies
	return "", err
}

func dlopen(place string) (unsafe.Pointer, error) {
	runtime.LockOSThread() // the loader's message belongs to the thread
	defer runtime.UnlockOSThread()
	path := C.CString(place)
	defer C.free(unsafe.Pointer(path))
	if handle := C.dlopen(path, C.RTLD_LAZY|C.RTLD_LOCAL); handle != nil {
		return handle, nil
	}
	fault := strings.TrimPrefix(C.GoString(C.dlerror()), place+": ")
	if strings.HasPrefix(fault, "cannot open shared object file: No such") {
		return nil, errAbsent
	}
	return nil, fmt.Errorf("%s does not load (%s)", place, fault)
}
