package store_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/store"
)

// weedEnv names SeaweedFS's program, which is the S3 server of these tests.
const weedEnv = "ESPALIER_WEED"

// startS3 runs an S3 server on the loopback interface, and returns a function from a key to its address.
func startS3(t *testing.T) func(key string) string {
	weed := os.Getenv(weedEnv)
	if weed == "" {
		t.Skipf("set %s to the weed program to test against an S3 server", weedEnv)
	}
	folder := t.TempDir()
	config := filepath.Join(folder, "s3.json")
	writeFile(t, config, `{"identities":[{"name":"test","credentials":[{"accessKey":"test","secretKey":"test-secret"}],"actions":["Admin"]}]}`)
	setAWSKeys(t)
	args := []string{"server", "-s3", "-dir=" + folder, "-s3.config=" + config, "-ip=127.0.0.1", "-s3.port.iceberg=0",
		"-master.volumeSizeLimitMB=16", "-volume.max=32", "-master.electionTimeout=500ms",
		"-filer.localSocket=" + filepath.Join(folder, "f"), "-s3.localSocket=" + filepath.Join(folder, "s")}
	ports := freePorts(t, 8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	server := exec.CommandContext(t.Context(), weed, args...)
	server.Dir = folder
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })

	address := func(key string) string {
		return fmt.Sprintf("s3://plans/%s?endpoint=http://127.0.0.1:%s&use_path_style=true", key, ports[0])
	}
	// SeaweedFS makes the bucket on an administrator's first write.
	probe := openDir(t, address("probe"))
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		err := probe.Write(t.Context(), "ready", []byte("x"))
		if err == nil {
			return address
		}
		if time.Now().After(deadline) {
			t.Fatalf("the S3 server did not start: %v", err)
		}
	}
}

func setAWSKeys(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_SESSION_TOKEN": "", "AWS_REGION": "us-east-1",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}

func freePorts(t *testing.T, count int) (ports []string) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func TestS3(t *testing.T) {
	address := startS3(t)
	t.Run("folder", func(t *testing.T) { checkDir(t, openDir(t, address("dir/"))) })
	t.Run("fetch", func(t *testing.T) { checkFetch(t, address) })

	t.Run("a listing has more than one page", func(t *testing.T) {
		dir := openDir(t, address("many"))
		const count = 1010
		for i := range count {
			mustWrite(t, dir, strconv.Itoa(i), "x")
		}
		if names, err := dir.List(t.Context(), ""); len(names) != count {
			t.Errorf("listed %d of %d: %v", len(names), count, err)
		}
	})
	t.Run("an outage is waited out, once the store has worked", func(t *testing.T) {
		direct, err := url.Parse(address("outage"))
		if err != nil {
			t.Fatal(err)
		}
		endpoint, err := url.Parse(direct.Query().Get("endpoint"))
		if err != nil {
			t.Fatal(err)
		}
		var failures atomic.Int32
		proxy := httputil.NewSingleHostReverseProxy(endpoint)
		flaky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if failures.Add(-1) >= 0 {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			proxy.ServeHTTP(w, r)
		}))
		defer flaky.Close()
		const clientTries = 3 // the AWS client's own
		dir := openDir(t, strings.Replace(direct.String(), endpoint.String(), flaky.URL, 1))
		failures.Store(clientTries)
		if err := dir.Write(t.Context(), "first", nil); err == nil {
			t.Error("a store that has never worked was tried again")
		}
		mustWrite(t, dir, "first", "x")
		failures.Store(clientTries)
		err = dir.Stream(t.Context(), "second", func(w io.Writer) error {
			_, err := io.WriteString(w, "kept")
			return err
		})
		if data, readErr := dir.Read(t.Context(), "second"); err != nil || string(data) != "kept" {
			t.Errorf("wrote with %v, and read %q with %v", err, data, readErr)
		}
		if _, err := dir.Read(t.Context(), "absent"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading a missing file gave %v", err)
		}
	})
	t.Run("wrong credentials are an error, not a missing file", func(t *testing.T) {
		t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
		_, err := store.Fetcher{Scratch: t.TempDir()}.Fetch(t.Context(), address("probe/ready"))
		if err == nil || !strings.Contains(err.Error(), "403") || strings.Contains(err.Error(), "wrong-secret") {
			t.Errorf("got %v", err)
		}
	})
}
