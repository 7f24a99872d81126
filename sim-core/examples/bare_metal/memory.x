/* As much as a large Cortex-M4 or M7 has, at the addresses of qemu's mps2-an386 board. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 2M
  RAM : ORIGIN = 0x20000000, LENGTH = 512K
}
