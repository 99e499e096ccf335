// What it takes to have a worker run a plugin, for the command line, which has no API running.
export { actionForm, bodyFor } from './actions/action-body.ts';
export { effectivePolicy, type PolicyChoices, policyChoices } from './plugins/policy/policy.ts';
export { ValveSchema } from './plugins/valves/valve-schema.ts';
export * from './workers/plugin-session.ts';
export { linkedMethod } from './turns/running/tool-chains.ts';
