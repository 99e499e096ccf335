import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';

/** Not `nvidia-modeset` or `dri`, which computing has no use for. */
const DEVICE = /^nvidia(\d+|ctl|-uvm|-uvm-tools|-cap\d+)$/;

/** What CUDA reads as it starts, where it exists. */
export const GPU_FILES = `
  /proc/driver/nvidia /proc/driver/nvidia-uvm /proc/devices /proc/modules /proc/filesystems
  /proc/sys/vm/mmap_min_addr /sys/module/nvidia /sys/module/nvidia_uvm
  /sys/devices/system/memory /sys/devices/system/node /sys/bus/pci/devices
  /usr/local/cuda /usr/local/nvidia`
  .trim()
  .split(/\s+/);

/** The NVIDIA devices that this worker has been given. */
export function gpuDevices(root = '/dev'): string[] {
  return [root, path.join(root, 'nvidia-caps')].filter(existsSync).flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => DEVICE.test(name))
      .map((name) => path.join(folder, name)),
  );
}
