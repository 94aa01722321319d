package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
)

// cluster acts with the user's own rights: kubectl's on the cluster, and the environment's in a store.
type cluster struct {
	// kubectl returns an error that holds what kubectl printed about it.
	kubectl func(ctx context.Context, in io.Reader, out io.Writer, args ...string) error
	// image is that of the pod which mounts a claim.
	image string
	// notices takes what is meant for a person.
	notices io.Writer
}

func (c *cluster) output(ctx context.Context, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := c.kubectl(ctx, nil, &out, args...)
	return out.Bytes(), err
}

// create fills the object in with what the API server made of it.
func (c *cluster) create(ctx context.Context, object any) error {
	manifest, err := json.Marshal(object)
	if err != nil {
		return err
	}
	var created bytes.Buffer
	if err := c.kubectl(ctx, bytes.NewReader(manifest), &created, "create", "--output=json", "--filename=-"); err != nil {
		return err
	}
	return json.Unmarshal(created.Bytes(), object)
}

// patch changes a ConfigMap, or one of Espalier's resources.
func (c *cluster) patch(ctx context.Context, kindAndName, patchType string, patch any) error {
	text, err := json.Marshal(patch)
	if err == nil && !strings.HasPrefix(kindAndName, "configmap/") {
		kindAndName, err = qualified(kindAndName)
	}
	if err != nil {
		return err
	}
	return c.kubectl(ctx, nil, io.Discard, "patch", "--type="+patchType, "--patch="+string(text), kindAndName)
}

// qualified spells out the group, because Kubeflow has a TrainJob too.
func qualified(kindAndName string) (string, error) {
	kind, name, _ := strings.Cut(kindAndName, "/")
	if name == "" {
		return "", input.Errorf("name the resource as KIND/NAME, such as solvejob/week-37")
	}
	kind, _, _ = strings.Cut(kind, ".")
	return kind + "." + v1alpha1.GroupVersion.Group + "/" + name, nil
}

func (c *cluster) resource(ctx context.Context, kindAndName string) (v1alpha1.Resource, error) {
	name, err := qualified(kindAndName)
	if err != nil {
		return nil, err
	}
	text, err := c.output(ctx, "get", "--output=json", "--", name)
	if err != nil {
		return nil, err
	}
	return decodeResource(text)
}

func decodeResource(text []byte) (v1alpha1.Resource, error) {
	var head struct{ Kind string }
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, err
	}
	r := v1alpha1.New(head.Kind)
	if r == nil {
		return nil, fmt.Errorf("a %s has no runs", head.Kind)
	}
	return r, json.Unmarshal(text, r)
}

func reference(r v1alpha1.Resource) string { return strings.ToLower(r.KindName()) + "/" + r.GetName() }
