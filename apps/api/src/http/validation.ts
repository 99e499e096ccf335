import { StandardSchemaValidationPipe, UnprocessableEntityException } from '@nestjs/common';

const MAX_PROBLEMS_SHOWN = 10;

/** A request of the wrong shape: 422 on the management routes, and 400 on the chat routes. */
export class InvalidInput extends UnprocessableEntityException {}

/** Checks each parameter that has a schema, as in `@Body({ schema })`. */
export class ValidationPipe extends StandardSchemaValidationPipe {
  constructor() {
    super({
      exceptionFactory: (issues) => {
        const problems = this.formatIssueMessages(issues.slice(0, MAX_PROBLEMS_SHOWN));
        return new InvalidInput(problems.join('; '));
      },
    });
  }

  /** Nest would delete every `constructor` and `prototype`, which are fine names in users' JSON. */
  protected override stripProtoKeys(): void {}
}
