import {
  Body,
  Controller,
  Get,
  Inject,
  NotFoundException,
  Param,
  Post,
  Query,
} from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import {
  Inventory,
  type InventoryItem,
  inventoryItem,
  type InventoryReview,
  inventoryReview,
  InventoryReviews,
} from '@penstock/inventory';
import { SETTINGS, type Settings } from '@penstock/settings';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { type Caller, CurrentActor, CurrentCaller } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { History } from './review/history.ts';
import { type QueuedVersion, queuedVersion } from './review/review-views.ts';

/** How far back use is looked for. */
const period = z.object({ days: z.coerce.number().positive().max(3650).optional() });
type Period = z.infer<typeof period>;

@Controller('/api/v1/governance')
@Permit('admin')
export class GovernanceController {
  constructor(
    private readonly history: History,
    private readonly inventory: Inventory,
    private readonly reviews: InventoryReviews,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Get('queue')
  @Returns(z.object({ items: z.array(queuedVersion) }))
  @Permit('author')
  async queue(@CurrentCaller() caller: Caller): Promise<{ items: QueuedVersion[] }> {
    return { items: await this.history.queue(caller) };
  }

  @Get('inventory')
  @Returns(z.object({ items: z.array(inventoryItem) }))
  async list(@Query({ schema: period }) { days }: Period): Promise<{ items: InventoryItem[] }> {
    return { items: await this.inventory.take(days ?? this.settings.PENSTOCK_REVIEW_DAYS) };
  }

  @Get('reviews')
  @Returns(z.object({ items: z.array(inventoryReview) }))
  async latest(): Promise<{ items: InventoryReview[] }> {
    return { items: await this.reviews.latest() };
  }

  @Post('reviews')
  @Returns(inventoryReview)
  run(
    @Body({ schema: period.prefault({}) }) { days }: Period,
    @CurrentActor() actor: Actor,
  ): Promise<InventoryReview> {
    return this.reviews.run(days ?? this.settings.PENSTOCK_REVIEW_DAYS, actor);
  }

  @Get('reviews/:review')
  @Returns(inventoryReview)
  async read(@Param('review') id: string): Promise<InventoryReview> {
    const review = await this.reviews.find(id);
    if (!review) throw new NotFoundException('There is no such review.');
    return review;
  }
}
