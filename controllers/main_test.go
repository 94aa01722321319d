package controllers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"testing"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"
)

const (
	crdFolder   = "../config/crd"
	managerUser = "manager"
)

// The API server that all tests share, each in a namespace of its own.
var (
	admin           client.Client
	adminKubeconfig []byte
	managerConfig   *rest.Config
	managerRole     rbacv1.ClusterRole
)

func TestMain(m *testing.M) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		os.Exit(m.Run())
	}
	logger := logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	log.SetLogger(logger)
	klog.SetLogger(logr.Discard())
	server := &envtest.Environment{CRDDirectoryPaths: []string{crdFolder}, ErrorIfCRDPathMissing: true, UseExistingCluster: new(false), ControlPlaneStartTimeout: timeout}
	server.ControlPlane.GetAPIServer().Configure().Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	code := 1
	if err := startServer(server); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	if err := server.Stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func startServer(server *envtest.Environment) error {
	config, err := server.Start()
	if err != nil {
		return err
	}
	scheme := Scheme()
	if err := errors.Join(rbacv1.AddToScheme(scheme), admissionv1.AddToScheme(scheme), storagev1.AddToScheme(scheme)); err != nil {
		return err
	}
	if admin, err = client.New(config, client.Options{Scheme: scheme, FieldValidation: "Strict"}); err != nil {
		return err
	}
	user, err := server.AddUser(envtest.User{Name: managerUser}, config)
	if err != nil {
		return err
	}
	managerConfig = user.Config()
	adminKubeconfig = server.KubeConfig
	role, err := os.ReadFile("../config/rbac/role.yaml")
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(role, &managerRole); err != nil {
		return err
	}
	return admin.Create(context.Background(), &managerRole)
}
