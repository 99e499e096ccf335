import { Module } from '@nestjs/common';

import { ReviewRule } from './review-rule.ts';

@Module({ providers: [ReviewRule], exports: [ReviewRule] })
export class ReviewRuleModule {}
