import { Module } from '@nestjs/common';

import { TurnRegistry } from './turn-registry.ts';

@Module({ providers: [TurnRegistry], exports: [TurnRegistry] })
export class TurnsModule {}
