#!/usr/bin/env bats
# scripts/slurm-batch on a real Slurm with two nodes on loopback. Needs root: scripts/test --slurm.

setup() {
	data=$BATS_TEST_DIRNAME/../../testdata
	work=$(mktemp -d /tmp/coldflame-slurm.XXXXXX)
	chmod 755 "$work" && cd "$work" || exit
	export SLURM_CONF=$work/slurm.conf
	cat >slurm.conf <<-END
		ClusterName=test
		SlurmctldHost=$(hostname -s)(127.0.0.1)
		SlurmctldPort=16817
		SlurmUser=root
		AuthInfo=socket=$work/munge.socket,cred_expire=5
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		SchedulerParameters=sched_interval=1,batch_sched_delay=0
		ProctrackType=proctrack/pgid
		MpiDefault=none
		MailProg=/bin/true
		KillWait=1
		StateSaveLocation=$work/state
		SlurmdSpoolDir=$work/spool-%n
		SlurmctldPidFile=$work/ctld.pid
		SlurmdPidFile=$work/%n.pid
		NodeName=n1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=16821 CPUs=1
		NodeName=n2 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=16822 CPUs=1
		PartitionName=all Nodes=n1,n2 Default=YES
	END
	mungekey -c -k munge.key
	daemons=()
	daemon munged -F -f --key-file munge.key --socket "$work/munge.socket" --pid-file munge.pid --seed-file seed
	until [[ -S munge.socket ]]; do sleep 0.1; done
	daemon slurmctld -D
	daemon slurmd -D -N n1
	daemon slurmd -D -N n2
}

daemon() {
	"$@" >>daemons.log 2>&1 3>&- &
	daemons+=($!)
}

teardown() {
	scancel --me || true
	tail -n 20 daemons.log out/logs/*
	kill "${daemons[@]}"
	wait "${daemons[@]}" || true
	rm -rf "$work"
}

eventually() {
	for _ in {1..600}; do "$@" && return; sleep 0.1; done
	false
}

@test "a task that is killed and requeued leaves the fleet's profile whole" {
	mkdir in
	for host in {10..29}; do cp "$data/fp.data" "in/$host"; done
	cp "$data/fp.data" in/stuck
	for shard in 1 2; do "$COLDFLAME" batch -q in --out-dir trial --shard $shard/2; done
	shard=$(grep -l in/stuck trial/manifest-?-of-2.json | cut -d- -f2)
	before=$(grep -c '"path": "in/[0-9]' "trial/manifest-$shard-of-2.json")
	last=$(grep -o '"path": "in/[0-9][0-9]' "trial/manifest-$shard-of-2.json" | tail -n 1 | cut -d'"' -f4)
	# That shard waits on this pipe, which sorts last, until it is killed.
	rm in/stuck && mkfifo in/stuck
	"$BATS_TEST_DIRNAME/../../scripts/slurm-batch" 2 in in/stuck --out-dir out -s "$data/symbols" -j 1
	eventually grep -qs "$last" "out/logs/shard-$shard.log"
	cp "$data/fp.data" whole && mv whole in/stuck
	scontrol requeue "$(squeue -h -n coldflame -o %F | head -n 1)_$shard"
	eventually test -s out/fleet.pb.gz
	[[ $(grep -c '"status": "skipped"' out/manifest.json) == "$before" ]]
	diff <("$COLDFLAME" fold out/fleet.pb.gz) <("$COLDFLAME" fold -s "$data/symbols" in/*)
}
