//go:build unix

package agent

import (
	"os/exec"
	"syscall"
)

func shell(command string) *exec.Cmd { return exec.Command("/bin/sh", "-c", command) }

// startContained starts cmd in a process group that a watchdog leads. The
// watchdog kills the group when its input closes, which the kernel does for us
// however this program ends.
func startContained(cmd *exec.Cmd) (kill func(), err error) {
	watchdog := shell(`trap '' HUP INT TERM; read -r _; kill -s KILL 0`)
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	group := watchdog.Process.Pid
	killGroup := func() {
		// Until the watchdog is reaped, no other group can have its number.
		_ = syscall.Kill(-group, syscall.SIGKILL)
		lifeline.Close()
		_ = watchdog.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if err := cmd.Start(); err != nil {
		killGroup()
		return nil, err
	}
	return func() {
		killGroup()
		_ = cmd.Process.Kill() // in case it moved to a group of its own
	}, nil
}
