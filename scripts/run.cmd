@echo off
rem Runs gaitviewer from this checkout with the given arguments, or the demo without any.
rem The first run makes .venv. PYTHON names the interpreter to use.
setlocal
for %%F in ("%~dp0..") do set "root=%%~fF"
set "venv=%root%\.venv"
set "check=import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12), (3, 13)])"

if exist "%venv%\Scripts\pip.exe" goto install
set "found="
if defined PYTHON call :try "%PYTHON%"
if defined PYTHON goto make
call :try python
call :try py -3.13
call :try py -3.12
call :try py -3.11

:make
if not defined found goto no_python
%found% -m venv --clear "%venv%" 1>&2
if errorlevel 1 exit /b 1

:install
rem The stamp holds the checkout's place and its pyproject.toml, so a change of either installs again.
set "wanted=import pathlib, sys; root, stamp = pathlib.Path(sys.argv[1]), pathlib.Path(sys.prefix, 'installed'); wanted = bytes(root) + (root / 'pyproject.toml').read_bytes()"
"%venv%\Scripts\python.exe" -c "%wanted%; sys.exit(not stamp.exists() or stamp.read_bytes() != wanted)" "%root%"
if not errorlevel 1 goto run
echo Installing gaitviewer into .venv. The first time, this takes a few minutes. 1>&2
"%venv%\Scripts\python.exe" -m pip install --quiet --disable-pip-version-check --prefer-binary -e "%root%" 1>&2
if errorlevel 1 exit /b 1
"%venv%\Scripts\python.exe" -c "%wanted%; stamp.write_bytes(wanted)" "%root%"

:run
if "%~1"=="" goto demo
"%venv%\Scripts\python.exe" -m gaitviewer %*
exit /b %errorlevel%

:demo
"%venv%\Scripts\python.exe" -m gaitviewer demo
exit /b %errorlevel%

:no_python
echo gaitviewer needs Python 3.11, 3.12 or 3.13. Install one, or name it: set PYTHON=C:\path\to\python.exe 1>&2
exit /b 1

:try
if defined found exit /b
%* -c "%check%" >nul 2>&1
if not errorlevel 1 set found=%*
exit /b
