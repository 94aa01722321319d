package podspec

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/espalier-ops/espalier/controllers/children"
)

// Installation is what the manager's own settings contribute to every run.
// None of it enters a run's hash, so a change reruns nothing.
type Installation struct {
	// Image is the solvercore image.
	Image            string
	ImagePullPolicy  corev1.PullPolicy
	ImagePullSecrets []string
	// DefaultStore is the output of a resource that names none.
	DefaultStore string
	// DefaultStoreSecret is looked for in each run's own namespace.
	DefaultStoreSecret string
	// ClaimSize is that of the claim which keeps checkpoints when there is no store.
	ClaimSize   resource.Quantity
	PodDefaults PodDefaults
	// ReadsLogs says that the manager may read work pods' logs.
	ReadsLogs bool
}

// Validate reports the first setting that cannot work.
func (in *Installation) Validate() error {
	switch {
	case in.Image == "":
		return errors.New("the solver image is not set")
	case in.ImagePullPolicy != corev1.PullAlways && in.ImagePullPolicy != corev1.PullIfNotPresent && in.ImagePullPolicy != corev1.PullNever:
		return fmt.Errorf("the pull policy %q is not Always, IfNotPresent or Never", in.ImagePullPolicy)
	case in.DefaultStore != "" && !outlivesPod(in.DefaultStore):
		return errors.New("the default store must be " + lastingStores)
	case in.ClaimSize.Sign() <= 0:
		return errors.New("the claim size must be above zero")
	}
	return nil
}

// DefaultsHash covers the defaults that could keep a pod from starting. A stuck Job is replaced when it changes.
func (in *Installation) DefaultsHash(limitRanges []corev1.LimitRange) string {
	return children.Digest(in.Image, in.ImagePullSecrets, in.PodDefaults, defaultRequests(limitRanges))
}
