package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

const (
	claimMount = "/claim"
	// readerLifetime, in seconds, ends a reader pod that could not be deleted.
	readerLifetime = "3600"
)

// openClaim starts a pod that mounts the claim, since nothing outside the cluster can.
func (c *cluster) openClaim(ctx context.Context, claim, inside string, settings *v1alpha1.PodSettings) (*folder, error) {
	pod := readerPod(c.image, claim, cmp.Or(settings, &v1alpha1.PodSettings{}))
	if err := c.create(ctx, pod); err != nil {
		return nil, err
	}
	remove := func() error {
		return c.kubectl(context.WithoutCancel(ctx), nil, io.Discard, "delete", "--wait=false", "pod/"+pod.Name)
	}
	if err := c.kubectl(ctx, nil, io.Discard, "wait", "--for=condition=Ready", "--timeout=3m", "pod/"+pod.Name); err != nil {
		return nil, errors.Join(fmt.Errorf("a pod with the image %s could not mount the claim %s: %w", c.image, claim, err), remove())
	}
	root := path.Join(claimMount, inside)
	exec := func(to io.Writer, command ...string) error {
		err := c.kubectl(ctx, nil, to, append([]string{"exec", pod.Name, "--container=reader", "--"}, command...)...)
		if err != nil && strings.Contains(err.Error(), "No such file") {
			return fmt.Errorf("%s: %w", command[1], fs.ErrNotExist)
		}
		return err
	}
	return &folder{
		copy: func(name string, to io.Writer) error { return exec(to, "cat", path.Join(root, name)) },
		list: func() (names []string, err error) {
			var found strings.Builder
			err = exec(&found, "find", root, "-type", "f")
			for line := range strings.Lines(found.String()) {
				names = append(names, strings.TrimPrefix(strings.TrimSuffix(line, "\n"), root+"/"))
			}
			return names, err
		},
		close: remove,
	}, nil
}

// readerPod passes restricted Pod Security, and runs where and as whom the work pod did.
func readerPod(image, claim string, settings *v1alpha1.PodSettings) *corev1.Pod {
	user := settings.User()
	limits := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("64Mi")}
	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: "espalier-fetch-" + strings.ToLower(rand.Text()[:8])},
		Spec: corev1.PodSpec{
			RestartPolicy:                 corev1.RestartPolicyNever,
			AutomountServiceAccountToken:  new(false),
			TerminationGracePeriodSeconds: new(int64(1)),
			NodeSelector:                  settings.NodeSelector,
			Tolerations:                   settings.Tolerations,
			ImagePullSecrets:              settings.ImagePullSecrets,
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), RunAsUser: &user, RunAsGroup: &user, SupplementalGroups: settings.SupplementalGroups,
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Volumes: []corev1.Volume{{Name: "claim", VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim, ReadOnly: true},
			}}},
			Containers: []corev1.Container{{
				Name: "reader", Image: image, Command: []string{"sleep", readerLifetime},
				Resources:    corev1.ResourceRequirements{Limits: limits},
				VolumeMounts: []corev1.VolumeMount{{Name: "claim", MountPath: claimMount, ReadOnly: true}},
				SecurityContext: &corev1.SecurityContext{
					AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
					Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				},
			}},
		},
	}
}
