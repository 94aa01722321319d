// Manager is Espalier's Kubernetes operator. It links no solver.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/controllers"
)

type settings struct {
	controllers controllers.Options
	manager     ctrl.Options
	logLevel    slog.Level
}

func main() {
	s := parseFlags()
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: s.logLevel}))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)
	if err := run(ctrl.SetupSignalHandler(), s); err != nil {
		fmt.Fprintln(os.Stderr, "manager:", err)
		os.Exit(1)
	}
}

func parseFlags() *settings {
	s := &settings{manager: ctrl.Options{
		Scheme:                        controllers.Scheme(),
		LeaderElectionID:              "espalier-manager",
		LeaderElectionReleaseOnCancel: true,
	}}
	options := &s.controllers
	options.Clock, options.Gauges = clock.RealClock{}, metrics.Registry
	claimSize := resource.QuantityValue{Quantity: resource.MustParse("10Gi")}

	flag.StringVar(&options.Image, "solver-image", "", "the solvercore `image` (required)")
	flag.StringVar((*string)(&options.ImagePullPolicy), "solver-image-pull-policy", string(corev1.PullIfNotPresent), "Always, IfNotPresent or Never")
	listFlag(&options.ImagePullSecrets, "image-pull-secrets", "comma-separated `names` of pull Secrets in each run's namespace")
	flag.StringVar(&options.DefaultStore, "default-store", "", "the output `URI` of a resource that names none")
	flag.StringVar(&options.DefaultStoreSecret, "default-store-secret", "", "`name` of a Secret with store credentials in each run's namespace")
	flag.Var(&claimSize, "claim-size", "`size` of the claim that keeps checkpoints when there is no store")
	listFlag(&options.Namespaces, "namespaces", "comma-separated `names` of the namespaces to serve (default all)")
	flag.Func("namespace-selector", "a label `selector` that picks the namespaces to serve", func(text string) (err error) {
		options.NamespaceSelector, err = labels.Parse(text)
		return err
	})
	flag.Func("pod-defaults", "settings for every work pod, as `JSON` or YAML", func(text string) error {
		return yaml.UnmarshalStrict([]byte(text), &options.PodDefaults)
	})
	flag.BoolVar(&options.ReadsLogs, "read-logs", true, "read work pods' logs, for progress and for results that have no store")
	flag.BoolVar(&options.GPUAgent, "gpu-agent", false, "place pods by the GPU agent's readings, which needs the right to watch GPUNodes")
	flag.StringVar(&options.MIGStrategy, "mig-strategy", "", "single or mixed, as NVIDIA's device plugin is set (default what the GPU agent reports, or else mixed)")
	flag.Float64Var(&options.ProgressBudget, "progress-budget", 10, "progress `reads` a second over all runs; each causes at most one write")
	flag.BoolVar(&s.manager.LeaderElection, "leader-elect", true, "let only one replica work at a time")
	flag.StringVar(&s.manager.LeaderElectionNamespace, "leader-election-namespace", "", "`namespace` of the Lease (default the pod's own)")
	flag.StringVar(&s.manager.Metrics.BindAddress, "metrics-address", ":8080", "`address` of /metrics, or 0 for none")
	flag.StringVar(&s.manager.HealthProbeBindAddress, "probe-address", ":8081", "`address` of /healthz and /readyz, or 0 for none")
	flag.TextVar(&s.logLevel, "log-level", slog.LevelInfo, "debug, info, warn or error")
	flag.Parse()

	options.ClaimSize = claimSize.Quantity
	return s
}

func listFlag(list *[]string, name, usage string) {
	flag.Func(name, usage, func(value string) error {
		*list = append(*list, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })...)
		return nil
	})
}

func run(ctx context.Context, s *settings) error {
	if err := s.controllers.Validate(); err != nil {
		return fmt.Errorf("%w; see --help", err)
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	s.manager.Cache = s.controllers.CacheOptions()
	mgr, err := ctrl.NewManager(config, s.manager)
	if err != nil {
		return err
	}
	_, err = mgr.GetRESTMapper().RESTMapping(schema.GroupKind{Group: "karpenter.sh", Kind: "NodePool"})
	s.controllers.Karpenter = err == nil
	core, err := corev1client.NewForConfigAndClient(config, mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	s.controllers.Logs = controllers.PodLogs(core)
	err = errors.Join(
		controllers.Setup(ctx, mgr, s.controllers),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("cache", cacheSynced(mgr)))
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// cacheSynced keeps a manager that cannot list, say for lack of a Role, from passing as ready.
func cacheSynced(mgr ctrl.Manager) healthz.Checker {
	return func(request *http.Request) error {
		ctx, cancel := context.WithTimeout(request.Context(), 500*time.Millisecond)
		defer cancel()
		if !mgr.GetCache().WaitForCacheSync(ctx) {
			return errors.New("the cache has not synced")
		}
		return nil
	}
}
