import { Controller, Get, Param } from '@nestjs/common';
import { Fault, type JsonObject } from '@penstock/protocol';

import { Returns } from '../http/returns.ts';
import { CurrentRequester, type Requester } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { ModelDirectory } from './model-directory.ts';
import { type ModelListView, modelListView } from './model-views.ts';

@Controller()
@Permit('chat')
export class ModelsController {
  constructor(private readonly directory: ModelDirectory) {}

  @Get(['v1/models', 'api/models', 'api/v1/models'])
  @Returns(modelListView)
  async list(@CurrentRequester() { caller, actor }: Requester): Promise<ModelListView> {
    const models = await this.directory.list(caller, actor);
    return { object: 'list', data: models.map(({ entry }) => entry) };
  }

  /** A wildcard, because ids such as `meta-llama/Llama-3` hold slashes. */
  @Get('v1/models/*')
  async get(
    @Param('*') id: string,
    @CurrentRequester() { caller, actor }: Requester,
  ): Promise<JsonObject> {
    try {
      return (await this.directory.resolve(caller, actor, id)).entry;
    } catch (error) {
      const isMissing = error instanceof Fault && error.code === 'model_not_found';
      throw isMissing ? Fault.of({ ...error.data, status: 404 }) : error;
    }
  }
}
