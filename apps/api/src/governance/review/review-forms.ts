import { chatRequest, jsonObject, policy } from '@penstock/protocol';
import { z } from 'zod';

import { actionForm } from '../../actions/action-body.ts';

export const reason = z.string().trim().min(1).max(2000);

export const approvalForm = z
  .strictObject({
    /** All that the version asks for, or only these fields. */
    grant: z.union([z.boolean(), z.array(policy.keyof())]).default(false),
    /** The live version that the reviewer compared it with; null if there was none. */
    against: z.string().nullish(),
    reason: reason.optional(),
  })
  .prefault({});
export type ApprovalForm = z.infer<typeof approvalForm>;

export const rejectionForm = z.object({ reason });
export type RejectionForm = z.infer<typeof rejectionForm>;

/** For one turn, and never stored. */
const givenValves = z.object({ valves: jsonObject.optional(), user_valves: jsonObject.optional() });
export type GivenValves = z.infer<typeof givenValves>;

/** A pipe is its own model. */
export const chatTrial = chatRequest.partial({ model: true }).extend(givenValves.shape);
export type ChatTrial = z.infer<typeof chatTrial>;

export const actionTrial = actionForm.extend(givenValves.shape);
export type ActionTrial = z.infer<typeof actionTrial>;
