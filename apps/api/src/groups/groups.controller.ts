import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { type Caller, CurrentActor, CurrentCaller } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { profileOf, type UserProfile, userProfile } from '../users/user-views.ts';
import {
  type GroupChanges,
  groupChanges,
  type MembersForm,
  membersForm,
  type NewGroupForm,
  newGroupForm,
} from './group-forms.ts';
import { groupRecord, groupSummary, type GroupView, groupView } from './group-views.ts';
import { Groups } from './groups.ts';

@Controller('api/v1/groups')
@Permit('admin')
export class GroupsController {
  constructor(private readonly groups: Groups) {}

  @Get()
  @Permit('user')
  @Returns(z.array(groupView))
  async list(@CurrentCaller() caller: Caller): Promise<GroupView[]> {
    const groups = await this.groups.visibleTo(caller);
    return groups.map(caller.role === 'admin' ? groupRecord : groupSummary);
  }

  @Post('create')
  @Returns(groupView)
  async create(
    @Body({ schema: newGroupForm }) form: NewGroupForm,
    @CurrentActor() actor: Actor,
  ): Promise<GroupView> {
    return groupRecord(await this.groups.create(form, actor));
  }

  @Get(['id/:id', 'id/:id/export'])
  @Returns(groupView)
  async get(@Param('id') id: string): Promise<GroupView> {
    return groupRecord(await this.groups.get(id));
  }

  @Post('id/:id/update')
  @Returns(groupView)
  async update(
    @Param('id') id: string,
    @Body({ schema: groupChanges }) changes: GroupChanges,
    @CurrentActor() actor: Actor,
  ): Promise<GroupView> {
    return groupRecord(await this.groups.update(id, changes, actor));
  }

  /** A read, though Open WebUI makes it a POST. */
  @Post('id/:id/users')
  @Returns(z.array(userProfile))
  async members(@Param('id') id: string): Promise<UserProfile[]> {
    return (await this.groups.members(id)).map(profileOf);
  }

  @Post('id/:id/users/add')
  @Returns(groupView)
  async addUsers(
    @Param('id') id: string,
    @Body({ schema: membersForm }) form: MembersForm,
    @CurrentActor() actor: Actor,
  ): Promise<GroupView> {
    return groupRecord(await this.groups.addUsers(id, form.user_ids, actor));
  }

  @Post('id/:id/users/remove')
  @Returns(groupView)
  async removeUsers(
    @Param('id') id: string,
    @Body({ schema: membersForm }) form: MembersForm,
    @CurrentActor() actor: Actor,
  ): Promise<GroupView> {
    return groupRecord(await this.groups.removeUsers(id, form.user_ids, actor));
  }

  @Delete('id/:id/delete')
  async delete(@Param('id') id: string, @CurrentActor() actor: Actor): Promise<boolean> {
    await this.groups.delete(id, actor);
    return true;
  }
}
