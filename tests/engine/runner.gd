@tool
extends Node
## Runs each `test_` method of the suite named after `--`, and ends with a count.


func _ready():
	_run.call_deferred()


## With `--other-renderer`, only those that match a pattern in the suite's `ON_EVERY_RENDERER`.
func _tests_of(script):
	var names = script.get_script_method_list().map(func(method): return method.name)
	var tests = names.filter(func(title): return title.begins_with("test_"))
	if not "--other-renderer" in OS.get_cmdline_user_args():
		return tests
	var chosen = []
	for pattern in script.ON_EVERY_RENDERER:
		var matches = tests.filter(func(test): return test.match(pattern))
		if matches.is_empty():
			push_error("No test matches %s" % pattern)
		chosen += matches
	return chosen


func _run():
	var script = load(OS.get_cmdline_user_args()[0])
	if script == null or not script.can_instantiate():
		get_tree().quit(1)
		return
	var passed = 0
	var failed = 0
	for test in _tests_of(script):
		var suite = script.new()
		add_child(suite)
		await suite.call(test)
		if suite.checks > 0 and suite.failures == 0:
			print("ok ", test)
			passed += 1
		else:
			print("FAILED %s, after %d checks" % [test, suite.checks])
			failed += 1
		if not suite.keep:
			suite.free()
	print("%d passed, %d failed" % [passed, failed])
	get_tree().quit(1 if failed else 0)
