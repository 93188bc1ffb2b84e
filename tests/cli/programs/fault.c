void Java_Signalled_fault(void) { *(volatile int *)8 = 0; }
