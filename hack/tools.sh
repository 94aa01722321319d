#!/usr/bin/env bash
# Prints the prefix of a pinned tool set, installing it from conda-forge and PyPI on first use. Needs no root.
#   hack/tools.sh engines|kubernetes|node|s3|lint|cuda|torch|cpsat|search|ngspice|mujoco|python|pulp4
set -euo pipefail

wheels=() # from PyPI, for what conda-forge has only in an old version
case ${1:-} in
engines) pins=(scip=10.1.0 highs=1.15.1 ca-certificates) ;;
kubernetes) pins=(kubernetes-server=1.34.3 kubernetes-client=1.34.3 kubernetes-helm=4.2.0 etcd=3.4.16) ;;
node) pins=(kubernetes-node=1.34.3 runc=1.4.1) ;;
s3) pins=(seaweedfs=4.18) ;;
lint) pins=(golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0 shellcheck=0.11.0 actionlint=1.7.12) ;;
cuda) pins=(cuda-nvrtc=12.0.76 cuda-cudart-dev_linux-64=12.0.107) ;; # PTX from 12.0 loads on every driver since 525
torch) pins=(pytorch-cpu=2.14.1 safetensors numpy) ;;
cpsat) pins=(python=3.12 pip) wheels=(ortools==9.15.6755 pyjobshop==0.0.9) ;;
search) pins=(python=3.13 pytorch-cpu=2.14.1 uv) wheels=(ax-platform==1.3.1 botorch==0.18.1 smac==2.4.1 optuna==5.1.0 greenlet pymoo==0.6.2 coco-experiment==2.8.2) ;;
ngspice) pins=(ngspice-exe=41) ;;
python)
  pins=(python=3.13 uv)
  wheels=(pytest==9.2.0 pyomo==6.11.0 pulp==3.3.2 linopy==0.10.1 cvxpy==1.10.0 mip==3.0.0 pandas==3.1.2 highspy==1.15.1)
  ;;
pulp4) pins=(python=3.13 uv) wheels=(pytest==9.2.0 pulp==4.3.1 highspy==1.15.1) ;;
mujoco) pins=(mujoco-python=3.12.0) ;;
*)
  sed -n '3s/^# */usage: /p' "$0" >&2
  exit 2
  ;;
esac

# The pins name the folder, so checkouts share an install and a changed pin gets a new one.
root=${ESPALIER_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/espalier}
prefix=$root/$1-$(printf '%s\n' "${pins[@]}" "${wheels[@]}" | cksum | cut -d' ' -f1)

if [ ! -e "$prefix/.complete" ]; then
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "$1 (${pins[*]}) comes from conda-forge: put micromamba, mamba or conda on the PATH and run this again." >&2
    echo "micromamba is one file and needs no root: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 1
  }
  mkdir -p "$root"
  exec 9>"$prefix.lock"
  flock 9
  if [ ! -e "$prefix/.complete" ]; then
    echo "Installing ${pins[*]}" >&2
    rm -rf "$prefix"
    MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$root/mamba} \
      "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${pins[@]}" >&2
    if [ -x "$prefix/bin/uv" ]; then # many times as fast as pip, for the sets that make test needs
      "$prefix/bin/uv" pip install --quiet --no-cache --python "$prefix/bin/python" "${wheels[@]}" >&2
    elif [ ${#wheels[@]} -gt 0 ]; then
      "$prefix/bin/python" -m pip install --quiet --root-user-action ignore "${wheels[@]}" >&2
    fi
    touch "$prefix/.complete"
  fi
fi
echo "$prefix"
