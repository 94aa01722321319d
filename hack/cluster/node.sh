#!/usr/bin/env bash
# Boots a node inside the cluster's namespaces. Its disk outlives it, so it can boot again after a power cut.
set -euo pipefail
# shellcheck source=hack/cluster/common.sh
. "$(dirname "$0")/common.sh"

number=$1
name=node$number
disk=$state/$name
address=$gateway$number
stream_port=10010

if [ $$ != 1 ]; then
  echo $$ >"$state/$name.pid"
  join_cgroups "$name"
  ip link delete "$name" 2>/dev/null || true
  ip netns delete "$name" 2>/dev/null || true
  ip netns add "$name"
  # The address stays the same over boots, so that the other machines' ARP caches stay right.
  ip link add "$name" master switch up type veth peer name eth0 address "02:00:00:00:00:0$number" netns "$name"
  exec nsenter --net="/run/netns/$name" unshare --mount --uts --ipc --cgroup --pid --fork --kill-child --mount-proc "$0" "$number"
fi

hostname "$name"
ip link set lo up
ip link set eth0 up
ip address add "$address/24" dev eth0
ip route add default via "$gateway"
echo 1 >/proc/sys/net/ipv4/ip_forward

mkdir -p "$disk"/{lib,log,cni,settings}
mount -t tmpfs tmpfs /run
mount --bind "$disk/lib" /var/lib
mount --bind "$disk/log" /var/log

# Mounted again in this cgroup namespace, each hierarchy starts at the node's own cgroup.
umount --recursive /sys/fs/cgroup
mount -t tmpfs tmpfs /sys/fs/cgroup
while read -r controllers mountpoint _; do
  case $controllers in
  unified) options=(-t cgroup2) ;;
  name=*) options=(-t cgroup -o "none,$controllers") ;;
  *) options=(-t cgroup -o "$controllers") ;;
  esac
  mount --mkdir "${options[@]}" cgroup "$mountpoint"
done <"$state/cgroups"

# The kubelet writes these settings, which no namespace confines. It gets copies.
for setting in /proc/sys/{vm/{overcommit_memory,panic_on_oom},kernel/{panic,panic_on_oops,keys/root_max{keys,bytes}}}; do
  cat "$setting" >"$disk/settings/${setting##*/}"
  mount --bind "$disk/settings/${setting##*/}" "$setting"
done
mount --make-rshared /

cat >"$disk/cni/pods.conflist" <<JSON
{
  "cniVersion": "1.0.0",
  "name": "pods",
  "plugins": [{
    "type": "bridge", "bridge": "pods", "isDefaultGateway": true, "hairpinMode": true,
    "ipam": {"type": "host-local", "dataDir": "/run/cni", "subnet": "10.244.$number.0/24"}
  }]
}
JSON
cat >"$disk/containerd.toml" <<TOML
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/e2e/shell:1"
stream_server_port = "$stream_port"
# Root may lack CAP_SYS_RESOURCE, and then cannot lower a score.
restrict_oom_score_adj = true
cni = { bin_dir = "$CNI_PATH", conf_dir = "$disk/cni" }
TOML
cat >"$disk/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509:
    clientCAFile: $state/pki/ca.crt
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
resolvConf: ""
volumePluginDir: $state/plugins
volumeStatsAggPeriod: 5s
# An image that is collected cannot be pulled again.
imageGCHighThresholdPercent: 100
evictionHard:
  memory.available: 100Mi
YAML

daemon "$name-containerd" containerd --config "$disk/containerd.toml"
# The kubelet exits if containerd is still recovering its containers. This port opens after that.
retry bash -c ": </dev/tcp/127.0.0.1/$stream_port"
retry kubectl get --raw /readyz
daemon "$name-kubelet" kubelet --config="$disk/kubelet.yaml" --kubeconfig="$KUBECONFIG" --node-ip="$address"
retry kubectl get node "$name"
# The size of the connection table is machine-wide, so kube-proxy leaves it alone.
daemon "$name-proxy" kube-proxy --kubeconfig="$KUBECONFIG" --cluster-cidr=10.244.0.0/16 --oom-score-adj=0 --conntrack-max-per-core=0
reap
