// SPDX-License-Identifier: GPL-2.0-only
/* C's arithmetic, on a 64-bit kernel. */
#include "tools/trace/fields/expression.h"

struct value value_cast(struct value value, struct value type)
{
	unsigned int spare = 64 - 8 * type.size;

	if (value.kind != VALUE_NUMBER)
		return value;
	type.number = type.is_signed ? (uint64_t)((int64_t)(value.number << spare) >> spare) :
				       value.number << spare >> spare;
	return type;
}

static struct value promoted(struct value value)
{
	return value.size < sizeof(int) ? number_value(value.number, sizeof(int), true) : value;
}

static struct value truth(bool is_true)
{
	return number_value(is_true, sizeof(int), true);
}

static struct value on_bytes(int type, struct value bytes, struct value index)
{
	uint64_t skip = index.number * bytes.size, element = 0;

	if (type == '!')
		return truth(false);
	if (index.kind != VALUE_NUMBER || index.number > bytes.number || skip > bytes.number)
		return (struct value) { 0 };
	if (type == '+')
		return bytes_value(bytes.bytes + skip, bytes.number - skip, bytes.size);
	if (type != '[' || bytes.size > bytes.number - skip)
		return (struct value) { 0 };
	memcpy(&element, bytes.bytes + skip, bytes.size);
	return value_cast(number_value(element, sizeof(element), false),
			  number_value(0, bytes.size, bytes.is_signed));
}

/* Both have the type of the result. */
static struct value on_numbers(int type, struct value result, uint64_t left, uint64_t right)
{
	int order = result.is_signed ? compare_values((int64_t)left, (int64_t)right) :
		    compare_values(left, right);
	bool by_signs = result.is_signed && right != UINT64_MAX;

	switch (type) {
	case '<':
	case OPERATOR('>', '='):
		return truth((order < 0) == (type == '<'));
	case '>':
	case OPERATOR('<', '='):
		return truth((order > 0) == (type == '>'));
	case OPERATOR('=', '='):
	case OPERATOR('!', '='):
		return truth(!order == (type == OPERATOR('=', '=')));
	case '+':
	case '-':
		result.number = type == '+' ? left + right : left - right;
		break;
	case '*':
		result.number = left * right;
		break;
	case '/':
	case '%':
		if (!right)
			return (struct value) { 0 };
		if (by_signs)
			result.number = (int64_t)left / (int64_t)right;
		else
			result.number = result.is_signed ? -left : left / right;
		result.number = type == '/' ? result.number : left - result.number * right;
		break;
	case '&':
		result.number = left & right;
		break;
	case '|':
	case '^':
		result.number = type == '|' ? left | right : left ^ right;
		break;
	default:
		return (struct value) { 0 };
	}
	return value_cast(result, result);
}

struct value value_operate(int type, struct value left, struct value right)
{
	struct value common;

	if (type == OPERATOR('&', '&') || type == OPERATOR('|', '|')) {
		if (left.kind && value_is_true(left) == (type == OPERATOR('|', '|')))
			return truth(value_is_true(left));
		return left.kind && right.kind ? truth(value_is_true(right)) : (struct value) { 0 };
	}
	if (left.kind != VALUE_NUMBER)
		return left.kind ? on_bytes(type, left, right) : left;
	left = promoted(left);
	if (type == '!')
		return truth(!left.number);
	if (type == '~' || type == NODE_NEGATE)
		return value_cast(number_value(~left.number + (type == NODE_NEGATE), 8, false),
				  left);
	if (right.kind != VALUE_NUMBER)
		return (struct value) { 0 };

	right = promoted(right);
	if (type == OPERATOR('<', '<'))
		return value_cast(number_value(left.number << right.number % 64, 8, false), left);
	if (type == OPERATOR('>', '>')) {
		left.number = left.is_signed ?
			      (uint64_t)((int64_t)left.number >> right.number % 64) :
			      left.number >> right.number % 64;
		return left;
	}
	if (left.stride && !right.stride && (type == '+' || type == '-'))
		right.number *= left.stride;
	common = left.size > right.size || left.stride ? left : right;
	common.is_signed &= left.size != right.size || left.is_signed;
	return on_numbers(type, common, value_cast(left, common).number,
			  value_cast(right, common).number);
}
