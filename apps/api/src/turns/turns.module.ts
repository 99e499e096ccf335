import { Module } from '@nestjs/common';

import { TurnLimits } from './turn-limits.ts';
import { TurnRegistry } from './turn-registry.ts';

@Module({ providers: [TurnLimits, TurnRegistry], exports: [TurnLimits, TurnRegistry] })
export class TurnsModule {}
