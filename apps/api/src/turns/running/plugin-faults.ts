import { Fault, type FaultData, type HookName } from '@penstock/protocol';

/** What the caller is told when a filter stops the turn. One may raise in order to refuse. */
export function filterFault(id: string, hook: HookName, fault: FaultData, quoted = false): Fault {
  const { code, exception, line } = fault;
  if (code === 'cancelled') return Fault.of(fault);
  if (exception && quoted) return Fault.of(fault);
  const what = `The filter "${id}" failed in \`${hook}\``;
  if (!exception) return blame(what, fault);
  const where = line === undefined ? '' : ` at line ${line}`;
  return new Fault(code, `${what}${where}, with ${exception}.`, { status: 502 });
}

export function pipeFault(id: string, fault: FaultData): Fault {
  return fault.code === 'cancelled' ? Fault.of(fault) : blame(`The pipe "${id}" failed`, fault);
}

export function actionFault(id: string, fault: FaultData): Fault {
  if (fault.code === 'cancelled') return Fault.of(fault);
  return Fault.of({ ...fault, message: `The action "${id}" failed: ${fault.message}` });
}

/** What the model reads in place of a result. */
export function toolError({ code, exception, message }: FaultData): string {
  return JSON.stringify({ error: { type: code, exception, message } });
}

function blame(what: string, fault: FaultData): Fault {
  const status = fault.status ?? (fault.code === 'plugin_error' ? 502 : undefined);
  return Fault.of({ ...fault, status, message: `${what}: ${fault.message}` });
}
