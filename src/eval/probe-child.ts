import vm from 'node:vm';
import { inspect } from 'node:util';
import { serve } from '../system/worker.js';

export interface Probing {
  code: string;
  probes: string[];
}

serve(async ({ code, probes }: Probing) =>
  probes.map((probe) => {
    try {
      return inspect(vm.runInNewContext(`${code};\n${probe}`, {}, { timeout: 1000 }), { depth: 6 });
    } catch (error) {
      return `throws ${(error as Error | undefined)?.name}`;
    }
  }),
);
