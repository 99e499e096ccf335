import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { type JsonObject, jsonObject } from '@penstock/protocol';

import { Returns } from '../http/returns.ts';
import {
  type RoleForm,
  roleForm,
  type UserChanges,
  userChanges,
  type UserSearch,
  userSearch,
} from '../users/user-forms.ts';
import { UserSettings } from '../users/user-settings.ts';
import {
  profileOf,
  summaryOf,
  type UserList,
  userList,
  type UserRecord,
} from '../users/user-views.ts';
import { type UserWithGroups, Users } from '../users/users.ts';
import { type Caller, CurrentActor, CurrentCaller } from './caller.ts';
import { Permit } from './permit.ts';

@Controller('api/v1/users')
export class UsersController {
  constructor(
    private readonly users: Users,
    private readonly settings: UserSettings,
  ) {}

  @Get()
  @Permit('admin')
  @Returns(userList)
  async list(@Query({ schema: userSearch }) search: UserSearch): Promise<UserList> {
    const { users, total } = await this.users.search(search);
    return { users: users.map(recordOf), total };
  }

  @Get('all')
  @Permit('admin')
  @Returns(userList)
  async all(): Promise<UserList> {
    const users = await this.users.all();
    return { users: users.map(recordOf), total: users.length };
  }

  @Get('user/settings')
  @Permit('user')
  ownSettings(@CurrentCaller() caller: Caller): unknown {
    return caller.profile['settings'];
  }

  @Post('user/settings/update')
  @Permit('user')
  updateOwnSettings(
    @Body({ schema: jsonObject }) changes: JsonObject,
    @CurrentActor() actor: Actor,
  ): Promise<JsonObject> {
    return this.settings.update(changes, actor);
  }

  @Post('update/role')
  @Permit('admin')
  updateRole(
    @Body({ schema: roleForm }) { id, role }: RoleForm,
    @CurrentActor() actor: Actor,
  ): Promise<JsonObject> {
    return this.update(id, { role }, actor);
  }

  @Get(':id')
  @Permit('user')
  async get(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<JsonObject> {
    const user = await this.users.get(id);
    return caller.role === 'admin' || caller.id === id ? recordOf(user) : summaryOf(user);
  }

  @Post(':id/update')
  @Permit('admin')
  async update(
    @Param('id') id: string,
    @Body({ schema: userChanges }) changes: UserChanges,
    @CurrentActor() actor: Actor,
  ): Promise<JsonObject> {
    return recordOf(await this.users.update(id, changes, actor));
  }

  @Delete(':id')
  @Permit('admin')
  async delete(@Param('id') id: string, @CurrentActor() actor: Actor): Promise<boolean> {
    await this.users.delete(id, actor);
    return true;
  }
}

function recordOf(user: UserWithGroups): UserRecord {
  return { ...profileOf(user), group_ids: user.memberships.map(({ groupId }) => groupId) };
}
