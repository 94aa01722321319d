package run

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	yamlutil "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/validate"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
)

const maxManifestBytes = 64 << 20

// Manifests are the contents of YAML files that could be applied to a cluster.
type Manifests struct {
	resources  []placedResource
	configMaps map[string]map[string][]byte
	// Skipped names the objects that mean nothing without a cluster.
	Skipped []string
}

// placedResource remembers the folder from which a resource's relative paths start.
type placedResource struct {
	v1alpha1.Resource
	baseDir string
}

// ReadManifests reads YAML files and checks each resource as a cluster would. The name "-" is standard input.
func ReadManifests(names []string) (*Manifests, error) {
	manifests := &Manifests{configMaps: map[string]map[string][]byte{}}
	for _, name := range names {
		if err := manifests.readFile(name); err != nil {
			return nil, input.Errorf("%s: %w", name, err)
		}
	}
	if len(manifests.resources) == 0 {
		return nil, input.Errorf("%s: no resource of %s is there", strings.Join(names, ", "), v1alpha1.GroupVersion)
	}
	return manifests, nil
}

func (m *Manifests) readFile(name string) (err error) {
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return errors.Unwrap(err)
		}
		defer file.Close()
	}
	limited := &io.LimitedReader{R: file, N: maxManifestBytes}
	documents := yamlutil.NewYAMLReader(bufio.NewReader(input.Text(limited)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		switch {
		case limited.N == 0:
			return fmt.Errorf("larger than the limit of %d MiB", maxManifestBytes>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err == nil:
			err = m.add(document, filepath.Dir(name))
		}
		if err != nil {
			return fmt.Errorf("document %d: %w", number, err)
		}
	}
}

func (m *Manifests) add(document []byte, baseDir string) error {
	data, err := yaml.YAMLToJSONStrict(document)
	if err != nil || string(data) == "null" {
		return err
	}
	var head metav1.PartialObjectMetadata
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(data, &head); err != nil || head.Kind == "" || head.APIVersion == "" {
		return errors.Join(errors.New("a resource needs apiVersion, kind and metadata.name as text"), err)
	}
	resource := v1alpha1.New(head.Kind)
	switch group := head.GroupVersionKind().Group; {
	case head.Kind == "ConfigMap":
		return m.addConfigMap(head.Name, data)
	case resource == nil && group != v1alpha1.GroupVersion.Group:
		m.Skipped = append(m.Skipped, head.Kind+" "+head.Name)
		return nil
	case resource == nil || head.APIVersion != v1alpha1.GroupVersion.String():
		return fmt.Errorf("%s %s is unknown; %s has %s", head.APIVersion, head.Kind, v1alpha1.GroupVersion, kindNames())
	}
	if err := cmp.Or(checkKeys(data), decodeResource(data, resource)); err != nil {
		return fmt.Errorf("%s %s: %w", head.Kind, head.Name, err)
	}
	m.resources = append(m.resources, placedResource{resource, baseDir})
	return nil
}

func kindNames() string {
	var names []string
	for _, kind := range v1alpha1.Kinds() {
		names = append(names, kind.KindName())
	}
	return strings.Join(names, ", ")
}

// checkKeys refuses a key, such as the name of an environment variable, that YAML has turned into true or false.
func checkKeys(data []byte) error {
	if key := booleanKey.FindSubmatch(data); key != nil {
		return fmt.Errorf("a key reads as %s: %s", key[1], validate.QuotingAdvice)
	}
	return nil
}

// booleanKey matches compact JSON. Within a string, the quotes would be escaped.
var booleanKey = regexp.MustCompile(`[{,]"(true|false)":`)

func decodeResource(data []byte, resource v1alpha1.Resource) error {
	unknownFields, err := strictjson.UnmarshalStrict(data, resource)
	if err == nil && len(unknownFields) > 0 {
		return errors.Join(unknownFields...)
	}
	if schemaErr := validate.JSON(resource.KindName(), data); schemaErr != nil || err != nil {
		return cmp.Or(schemaErr, err) // the schema words a wrong type better than the decoder does
	}
	// The name and namespace become folders.
	if problems := validation.IsDNS1123Subdomain(resource.GetName()); len(problems) > 0 {
		return fmt.Errorf("metadata.name: %s", problems[0])
	}
	if problems := validation.IsDNS1123Label(resource.GetNamespace()); resource.GetNamespace() != "" && len(problems) > 0 {
		return fmt.Errorf("metadata.namespace: %s", problems[0])
	}
	if batch, ok := resource.(*v1alpha1.SimulationBatch); ok && batch.Spec.OptimizeRun != nil {
		return errors.New("spec.optimizeRun is for the manager to set, on a cluster")
	}
	// A file saved from a cluster carries an old status.
	*resource.RunStatus() = v1alpha1.RunStatus{}
	return wire.SetReport(resource, []byte("{}"))
}

func (m *Manifests) addConfigMap(name string, data []byte) error {
	var configMap struct {
		Data       map[string]string `json:"data"`
		BinaryData map[string][]byte `json:"binaryData"`
	}
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(data, &configMap); err != nil {
		return fmt.Errorf("ConfigMap %s: %w", name, err)
	}
	entries := map[string][]byte{}
	maps.Copy(entries, configMap.BinaryData)
	for key, text := range configMap.Data {
		entries[key] = []byte(text)
	}
	m.configMaps[name] = entries
	return nil
}

func (m *Manifests) configMap(name string) (map[string][]byte, error) {
	entries, found := m.configMaps[name]
	if !found {
		return nil, input.Errorf("no ConfigMap %s is in the files given", name)
	}
	return entries, nil
}
