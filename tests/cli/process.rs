//! The process around the VM: its limits, signals and threads.
