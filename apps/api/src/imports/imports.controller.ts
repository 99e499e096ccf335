import { Body, Controller, Get, Post } from '@nestjs/common';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { CurrentRequester, type Requester } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import {
  type Batch,
  batchForm,
  type Groundwork,
  groundwork,
  type Result,
  result,
} from './import-forms.ts';
import { Imports } from './imports.ts';

/** For `penstock import`. */
@Controller('api/v1/imports')
@Permit('admin')
export class ImportsController {
  constructor(private readonly imports: Imports) {}

  @Get()
  @Returns(groundwork)
  groundwork(): Promise<Groundwork> {
    return this.imports.groundwork();
  }

  @Post()
  @Returns(z.array(result))
  move(
    @Body({ schema: batchForm }) batch: Batch,
    @CurrentRequester() by: Requester,
  ): Promise<Result[]> {
    return this.imports.move(batch, by);
  }
}
