//go:build e2e

package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// These match testdata/s3.yaml.
const (
	s3Namespace = "e2e-store"
	s3AccessKey = "e2e-access"
	s3SecretKey = "e2e-secret"
)

const (
	bucket      = "plans"
	storeSecret = "store"
)

// s3Address is the Service's, since the cluster may have no DNS.
var s3Address string

func startS3(t *testing.T) {
	restrictedNamespace(t, s3Namespace)
	run(t, "kubectl", "apply", "--namespace", s3Namespace, "--filename=test/e2e/testdata/s3.yaml")
	var service corev1.Service
	must(t, objects.Get(t.Context(), client.ObjectKey{Namespace: s3Namespace, Name: "s3"}, &service))
	s3Address = service.Spec.ClusterIP
}

// awaitS3 returns once the server takes writes, the first of which makes the bucket.
func awaitS3(t testing.TB) { writeS3(t, "ready", "yes") }

func writeS3(t testing.TB, key, text string) {
	eventually(t, "the S3 server to take "+key, func() bool { return filer("PUT", key).Body([]byte(text)).Do(t.Context()).Error() == nil })
}

// filer reaches the bucket through SeaweedFS's own file API, and so shares no code with what it checks.
func filer(verb, key string) *rest.Request {
	return clientset.CoreV1().RESTClient().Verb(verb).Namespace(s3Namespace).Resource("services").Name("s3:filer").
		SubResource("proxy").Suffix("buckets", bucket, key).SetHeader("Accept", "application/json").Timeout(time.Minute)
}

func s3URI(key string) string {
	return fmt.Sprintf("s3://%s/%s?endpoint=http://%s:8333&use_path_style=true", bucket, key, s3Address)
}

// inS3 is the part of a spec that keeps its results in the S3 server.
func inS3() string {
	return fmt.Sprintf("output: {uri: %q}, storeSecret: %s", s3URI("results"), storeSecret)
}

func (s space) createStoreSecret(name, secretKey string) {
	s.create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: s3Environment(secretKey)})
}

func s3Environment(secretKey string) map[string]string {
	return map[string]string{
		"AWS_ACCESS_KEY_ID": s3AccessKey, "AWS_SECRET_ACCESS_KEY": secretKey, "AWS_SESSION_TOKEN": "", "AWS_REGION": "us-east-1",
		"AWS_ENDPOINT_URL":          "http://" + s3Address + ":8333",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	}
}

// tryReadS3 goes straight to the filer where it can. The API server's proxy rewrites pages, and keeps connections
// on which the filer, once they have idled, refuses every listing.
func (s space) tryReadS3(key string) ([]byte, error) {
	if !*ownCluster {
		return filer("GET", key).DoRaw(s.Context())
	}
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, "http://"+s3Address+":8888"+path.Join("/buckets", bucket, key), nil)
	must(s, err)
	request.Close, request.Header = true, http.Header{"Accept": {"application/json"}}
	response, err := (&http.Client{Transport: &http.Transport{}, Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}

func (s space) readS3(key string) []byte {
	s.Helper()
	// A Service can lag behind a server that has just come back.
	data, err := backoff.Retry(s.Context(), func() ([]byte, error) { return s.tryReadS3(key) }, backoff.WithMaxTries(6))
	if err != nil {
		s.Fatalf("reading %s from S3: %v", key, err)
	}
	return data
}

type s3Entry struct {
	FullPath string
	Crtime   time.Time
}

func (s space) listS3(folder string) map[string]s3Entry {
	s.Helper()
	var listing struct{ Entries []s3Entry }
	must(s, json.Unmarshal(s.readS3(folder), &listing))
	entries := map[string]s3Entry{}
	for _, entry := range listing.Entries {
		entries[path.Base(entry.FullPath)] = entry
	}
	return entries
}

func (s space) artifactFolder(resource v1alpha1.Resource) string {
	address, err := url.Parse(resource.RunStatus().Artifacts.URI)
	must(s, err)
	return address.Path
}

// tryWithStore runs a command with the store's credentials, and returns all that it printed.
func tryWithStore(command ...string) (string, error) {
	var settings []string
	for name, value := range s3Environment(s3SecretKey) {
		settings = append(settings, name+"="+value)
	}
	return try("", "env", slices.Concat(settings, command)...)
}

func (s space) plugin(args ...string) (string, error) {
	return tryWithStore(append([]string{"bin/kubectl-espalier", "--namespace", s.namespace, "--image", shellImage}, args...)...)
}

func (s space) fetch(resource v1alpha1.Resource, flags ...string) (folder string) {
	s.Helper()
	folder = s.TempDir()
	_, err := s.plugin(append([]string{"fetch", reference(resource), folder}, flags...)...)
	must(s, err)
	return folder
}

// checkFetch has the kubectl plugin fetch a result, and compares that with the files.
func (s space) checkFetch(resource v1alpha1.Resource, want map[string][]byte) {
	s.Helper()
	folder := s.fetch(resource)
	for name, data := range want {
		if fetched, err := os.ReadFile(filepath.Join(folder, name)); err != nil || !bytes.Equal(fetched, data) {
			s.Errorf("%s of %s was not fetched whole: %v", name, reference(resource), err)
		}
	}
}

// artifacts fetches a result's files from their ConfigMap or from S3, and checks each against its digest.
func (s space) artifacts(resource v1alpha1.Resource) map[string][]byte {
	s.Helper()
	listed := resource.RunStatus().Artifacts
	if listed == nil || len(listed.Files) == 0 {
		s.Fatalf("%s lists no artifacts", reference(resource))
	}
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: listed.ConfigMap}}
	if listed.ConfigMap != "" {
		s.refresh(configMap)
	}
	files := map[string][]byte{}
	for _, file := range listed.Files {
		data := configMap.BinaryData[file.Name]
		if listed.ConfigMap == "" {
			if path.Ext(file.Name) == ".html" && !*ownCluster {
				continue
			}
			data = s.readS3(path.Join(s.artifactFolder(resource), file.Name))
		}
		if fmt.Sprintf("%x", sha256.Sum256(data)) != file.SHA256 {
			s.Fatalf("%s of %s does not match its digest", file.Name, reference(resource))
		}
		files[file.Name] = data
	}
	return files
}
