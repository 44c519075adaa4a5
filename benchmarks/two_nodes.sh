#!/usr/bin/env bash
# A sweep on two Slurm nodes, with an MLflow server on PostgreSQL. One node is killed while it runs a job.
#
#     apt-get install slurmctld slurmd slurm-client munge postgresql socat iproute2
#     pip install '.[slurm]' psycopg2-binary
#     sudo benchmarks/two_nodes.sh /path/to/python
#
# The three hosts are network namespaces that reach only each other, and share this machine's files.
# MLflow and PostgreSQL listen on the head's loopback; a relay brings MLflow to each node's.
set -euo pipefail
python="$(realpath --no-symlinks "$1")"
work="$(mktemp -d)" && chmod 755 "$work" && cd "$work"
postgres="$(find /usr/lib/postgresql -name initdb | sort -V | tail -1 | xargs dirname)"
export SLURM_CONF="$work/slurm.conf" MLFLOW_DISABLE_TELEMETRY=true
tracking=http://127.0.0.1:5000

on() { nsenter --net="/run/netns/dialexp-$$-$1" unshare --uts sh -c 'hostname "$0" && exec "$@"' "$@"; }
switch_off() { ip netns pids "dialexp-$$-$1" | xargs --no-run-if-empty kill -KILL; }
within_minutes() { for _ in $(seq 150); do "$@" >/dev/null 2>&1 && return; sleep 1; done; echo "Gave up on: $*"; exit 1; }
trap 'for host in head node1 node2; do switch_off $host; ip netns delete "dialexp-$$-$host"; done; echo "The logs are in $work"' EXIT

for host in head node1 node2; do
  ip netns add "dialexp-$$-$host"
  on $host ip link set lo up
done
on head ip link add switch up type bridge
on head ip address add 10.77.0.9/24 dev switch
for n in 1 2; do
  on head ip link add "to$n" up master switch type veth peer name eth0 netns "dialexp-$$-node$n"
  on "node$n" ip address add "10.77.0.$n/24" dev eth0
  on "node$n" ip link set eth0 up
done

cat >slurm.conf <<CONF
ClusterName=trial
SlurmctldHost=head(10.77.0.9)
AuthInfo=socket=$work/munge.socket,cred_expire=10
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool-%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/%n.pid
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
SlurmdTimeout=15
MailProg=/bin/true
NodeName=node[1-2] NodeAddr=10.77.0.[1-2] CPUs=1
PartitionName=cpu Nodes=ALL Default=YES
CONF
mkdir state spool-node1 spool-node2
mungekey --create --keyfile munge.key
on head munged --foreground --force --key-file munge.key --socket "$work/munge.socket" --pid-file munge.pid --seed-file munge.seed &>munge.log &
within_minutes test -S munge.socket
on head slurmctld -D &>slurmctld.log &
for host in node1 node2; do
  on $host slurmd -D -N $host &>$host.log &
  on $host socat TCP-LISTEN:5000,bind=127.0.0.1,fork UNIX-CONNECT:mlflow.socket &>>relay.log &
done
on head socat UNIX-LISTEN:mlflow.socket,fork TCP:127.0.0.1:5000 &>>relay.log &

within_minutes on head sh -c 'sinfo --noheader --states idle | grep -F "node[1-2]"'

install -d -o postgres database
runuser -u postgres -- "$postgres/initdb" --auth trust database >initdb.log
on head runuser -u postgres -- "$postgres/postgres" -D database -h 127.0.0.1 -k "" &>postgres.log &
within_minutes on head "$postgres/pg_isready" -h 127.0.0.1
on head "$python" -m mlflow server --host 127.0.0.1 --workers 1 --artifacts-destination artifacts \
  --backend-store-uri postgresql+psycopg2://postgres@127.0.0.1/postgres &>mlflow.log &
within_minutes on node1 "$python" -c "import urllib.request as web; web.urlopen('$tracking/health')"

on head timeout 900 "$python" -m dialexp -m selector=jedi,serena seed=0,1 hydra.sweep.dir=sweep \
  hydra/launcher=submitit_slurm hydra.launcher.partition=cpu tracking.uri=$tracking &
sweep=$!
# Once two jobs have their runs in MLflow, each node is at work.
within_minutes sh -c '[ "$(grep -rlE "\"run\": \"[0-9a-f]+\"" sweep | wc -l)" -ge 2 ]'
on head squeue
switch_off node2
echo "node2 is dead"
wait $sweep

on head "$python" - <<PYTHON
import mlflow
mlflow.set_tracking_uri("$tracking")
runs = mlflow.search_runs(experiment_names=["dialexp"])
print(runs[["tags.mlflow.runName", "status"]].to_string())
# The sweep and its four jobs; and the attempt that died.
assert runs["status"].value_counts().to_dict() == {"FINISHED": 5, "KILLED": 1}
PYTHON
